"""Has Graphviz, networkx and Python's csv read what we write from hostile titles.

Usage: graphs.py BINARY
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx

from stdio import call

TITLES = [
    'quote " and backslash \\',
    "<b>markup</b> & &amp; ]]> -->",
    "bell\x07 nul\x00 line\nbreak \uffff",
    "=1+1",
    " \t@SUM(A1)",
    "-> ; } \\N 東京 🍁",
    "long " * 9000,
]

with tempfile.TemporaryDirectory() as home:
    folders = [
        {"name": title, "children": [{"name": title, "url": f'https://a.example/{number}?q="<&>\\'}]}
        for number, title in enumerate(TITLES)
    ]
    profile = Path(home, ".config/chromium/Default")
    profile.mkdir(parents=True)
    (profile / "Bookmarks").write_text(json.dumps({"roots": {"other": {"name": "+Root", "children": folders}}}))

    saved = call(sys.argv[1], home, "generate_graph", {"format": "dot", "save": True})
    drawn = subprocess.run(["dot", "-Tsvg", saved["path"]], capture_output=True, text=True, check=True)
    assert drawn.stdout.count('class="node"') == saved["nodes"], drawn.stderr

    saved = call(sys.argv[1], home, "generate_graph", {"format": "gexf", "save": True})
    graph = networkx.read_gexf(saved["path"])
    assert (len(graph.nodes), len(graph.edges)) == (saved["nodes"], saved["edges"])
    assert [graph.nodes[f"bookmark_{number}"]["label"] for number in (0, 1)] == TITLES[:2]

    saved = call(sys.argv[1], home, "export_bookmarks", {"browser": "all", "save": "csv"})
    with open(saved["path"], encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(line.replace("\0", "") for line in file))
    assert len(rows) == len(TITLES) + 1
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)

    summary = call(sys.argv[1], home, "generate_graph", {"format": "gexf", "topics": True}, "--demo")
    Path(home, "summary.gexf").write_text(summary, encoding="utf-8")
    assert networkx.read_gexf(Path(home, "summary.gexf")).edges
print("graphs: dot, networkx and csv read every file")
