"""Measures a sitting on anyone's bookmark file, saying yes to every suggestion: sitting.py BINARY FILE"""

import json
import sys
import tempfile
from pathlib import Path

from stdio import call

BINARY, FILE = sys.argv[1], str(Path(sys.argv[2]).resolve())
sizes = []


def tool(name, **arguments):
    reply = call(BINARY, home, name, arguments, now="2026-12-25T12:00:00Z")
    sizes.append(len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()))
    return reply


def confirmed(name, **arguments):
    preview = tool(name, **arguments)
    return tool(name, **arguments, confirm=preview["token"])["count"] if preview["count"] else 0


def report(what):
    print(f"{what}: {len(sizes)} calls, {sum(sizes)} bytes")
    sizes.clear()


with tempfile.TemporaryDirectory() as scratch:
    home = Path(scratch)
    links = tool("intake", path=FILE)["added"]
    sizes.clear()
    page = {"nextOffset": 0}
    while "nextOffset" in page:
        page = tool("browse", offset=page["nextOffset"])
    report(f"read all {links} links")

    overview = tool("overview")
    by_age = by_kind = 0
    for suggestion in overview["suggestions"]:
        count = confirmed("sweep", where=suggestion["where"], action=suggestion["action"])
        if suggestion["where"].keys() & {"kind", "duplicates"}:
            by_kind += count
        else:
            by_age += count
    for suggestion in overview["tidy"]:
        confirmed("organize", **suggestion["arguments"])
    export = tool("export_clean", source=FILE)
    report(f"decided {by_kind} by kind and {by_age} by age; {export['before']} entries became {export['after']}")

    home = home / "afterwards"
    home.mkdir()
    tool("intake", path=export["path"])
    print("left to tidy in the clean file:", [suggestion["arguments"] for suggestion in tool("overview")["tidy"]])
