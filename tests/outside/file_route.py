"""The file route in real browsers: intake, drop, export_clean, the browser's own importer, verify_clean.

Usage: file_route.py BINARY
Needs Linux with chromium, firefox-esr, xvfb, xdotool and iproute2.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from drivers import PIPES, Chromium, Firefox, isolate, running, wait_for
from stdio import PROJECT, call

SAMPLES = PROJECT / "tests/samples"
DROPPED = {"https://example.net/deep", "https://blog.example.org/quotes", "http://localhost:3000/"}
EMPTIED = {"Deep", "Deeper"}


def pruned(node):
    """What a browser's own tree should become."""
    children = (child for child in node["children"] if child["url"] not in DROPPED and child["title"] not in EMPTIED)
    return {**node, "children": [pruned(child) for child in children]}


def round_trip(home, source, read_tree, follow_steps):
    def tool(name, **arguments):
        return call(sys.argv[1], home, name, arguments, now="")

    before = read_tree()
    wait_for("the browser saves", lambda: tool("search_bookmarks", query="added-live")["total"])
    tool("intake")
    items = json.loads((home / ".bookmarks-lifecycle/state.json").read_text())["items"]
    sweep = {"where": {"ids": [key for key, item in items.items() if item["url"] in DROPPED]}, "action": "drop"}
    tool("sweep", **sweep, confirm=tool("sweep", **sweep)["token"])
    export = tool("export_clean", source=source)
    assert export["removed"] == tool("verify_clean", source=source)["stillPresent"]["count"] == len(DROPPED)

    follow_steps(export["path"])
    wait_for("verify_clean reports clean", lambda: tool("verify_clean", source=source)["clean"])
    after = read_tree()
    assert after == pruned(before) != before, json.dumps([pruned(before), after], indent=1)
    follow_steps(export["backupPath"])
    assert read_tree() == before
    print(f"{source}: clean with {export['after']} of {export['before']} links, and the backup restores all")


def chromium(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "chromium/Default/Bookmarks", profile / "Bookmarks")

    # The importer opens a native file dialog, so it needs a display and a keyboard.
    with running(["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24"], home, **PIPES) as screen:
        display = {"DISPLAY": ":" + screen.stdout.readline().decode().strip()}

        def xdotool(*words):
            done = subprocess.run(["xdotool", *words], env=os.environ | display, capture_output=True, check=False)
            return done.stdout.decode().split()

        with Chromium.start(home, profile.parent, display) as page:
            page.open("chrome://bookmarks")
            roots = "const B = chrome.bookmarks, [bar, other] = (await B.getTree())[0].children;"
            page.run(roots + 'await B.create({parentId: bar.id, index: 1, title: "<a> & \'b\'", url: "x:added-live"})')

            def read_tree():
                # Chromium's importer leaves out a folder that is empty, also from its own exports.
                return page.run("""const plain = (node) => ({title: node.title, url: node.url ?? null,
                    added: node.url ? Math.floor(node.dateAdded / 1000) : null,
                    children: (node.children ?? []).filter((child) => child.title != "Empty folder").map(plain)});
                    return plain((await chrome.bookmarks.getTree())[0])""")

            def follow_steps(path):
                page.run(roots + "for (const node of [...bar.children, ...other.children]) await B.removeTree(node.id)")
                page.run("chrome.bookmarkManagerPrivate.import()")
                dialog = wait_for("the file dialog", lambda: xdotool("search", "--onlyvisible", "--name", "Open File"))
                xdotool("windowfocus", "--sync", dialog[0], "sleep", "1", "key", "ctrl+l", "sleep", "1")
                xdotool("type", "--delay", "40", path)
                xdotool("sleep", "1", "key", "alt+o")
                wait_for("the import", lambda: page.run(roots + "return bar.children.length"))
                page.run(
                    roots
                    + """const imported = bar.children.find((node) => node.title == "Imported");
                    for (const node of imported.children) await B.move(node.id, {parentId: other.id});
                    await B.remove(imported.id)"""
                )

            round_trip(home, "chromium", read_tree, follow_steps)


def firefox(home):
    profile = home / ".mozilla/firefox/trip"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "firefox/j61ny0v9.default-esr/places.sqlite", profile / "places.sqlite")
    with Firefox.start(home, profile) as browser:
        browser.send("Marionette:SetContext", value="chrome")
        browser.run("""const url = "https://added-live.example/";
            await PlacesUtils.bookmarks.insert({parentGuid: "toolbar_____", title: "<a> & b", url});
            await PlacesUtils.keywords.insert({keyword: "live", url, postData: "q=%s"});
            PlacesUtils.tagging.tagURI(Services.io.newURI(url), ["new tag"])""")

        def read_tree():
            return browser.run("""const plain = (node) => ({title: node.title, url: node.uri ?? null, type: node.type,
                guid: node.uri ? node.guid : null, added: node.uri ? node.dateAdded : null, tags: node.tags ?? null,
                keyword: [node.keyword ?? null, node.postData ?? null], children: (node.children ?? []).map(plain)});
                return plain(await PlacesUtils.promiseBookmarksTree())""")

        def follow_steps(path):
            # This is the call behind Import and Backup > Restore > Choose File.
            browser.run(
                """const module = ChromeUtils.importESModule("resource://gre/modules/BookmarkJSONUtils.sys.mjs");
                await module.BookmarkJSONUtils.importFromFile(arguments[0], {replace: true})""",
                path,
            )

        round_trip(home, "firefox", read_tree, follow_steps)


isolate()
for trip in (chromium, firefox):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        trip(Path(scratch))
