"""The round trip in real browsers: intake, drop, export_clean, the browser's own importer, verify_clean.

Usage: browsers.py BINARY
Needs Linux with chromium, firefox-esr, xvfb, xdotool and iproute2. It moves itself into a
network namespace that has only loopback before it starts a browser.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from stdio import PROJECT, call

SAMPLES = PROJECT / "tests/samples"
DROPPED = {"https://example.net/deep", "https://blog.example.org/quotes", "http://localhost:3000/"}
EMPTIED = {"Deep", "Deeper"}


def wait_for(what, attempt):
    for _ in range(240):
        if result := attempt():
            return result
        time.sleep(0.25)
    raise TimeoutError(what)


@contextmanager
def running(command, home, **options):
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], **options.pop("env", {})}
    process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def pruned(node):
    """What a browser's own tree should become."""
    children = (own for own in node["children"] if own["url"] not in DROPPED and own["title"] not in EMPTIED)
    return {**node, "children": [pruned(own) for own in children]}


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


class DevTools:
    """Chromium's debugging protocol, over the pipes of --remote-debugging-pipe."""

    def __init__(self, process):
        self.process, self.number, self.session = process, 0, {}
        target = self.send("Target.createTarget", url="chrome://bookmarks")["targetId"]
        self.session = {"sessionId": self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        wait_for("the bookmark manager", lambda: self.run("return !!globalThis.chrome?.bookmarks"))

    def send(self, method, **params):
        self.number += 1
        message = {"id": self.number, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            reply = json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))
            if reply.get("id") == self.number:
                return reply["result"]

    def run(self, body):
        expression = f"(async () => {{ {body} }})()"
        reply = self.send("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")


def chromium(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "chromium/Default/Bookmarks", profile / "Bookmarks")
    flags = ["--no-first-run", "--disable-gpu", "--disable-background-networking", "--password-store=basic"]
    flags += ["--remote-debugging-pipe", f"--user-data-dir={profile.parent}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    # The importer opens a native file dialog, so it needs a display and a keyboard.
    with running(["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24"], home, **pipes) as screen:
        display = {"DISPLAY": ":" + screen.stdout.readline().decode().strip()}

        def xdotool(*words):
            done = subprocess.run(["xdotool", *words], env=os.environ | display, capture_output=True, check=False)
            return done.stdout.decode().split()

        with running(command, home, env=display, **pipes) as process:
            page = DevTools(process)
            roots = "const B = chrome.bookmarks, [bar, other] = (await B.getTree())[0].children;"
            page.run(roots + 'await B.create({parentId: bar.id, index: 1, title: "<a> & \'b\'", url: "x:added-live"})')

            def read_tree():
                # Chromium's importer leaves out a folder that is empty, also from its own exports.
                return page.run("""const plain = (node) => ({title: node.title, url: node.url ?? null,
                    added: node.url ? Math.floor(node.dateAdded / 1000) : null,
                    children: (node.children ?? []).filter((own) => own.title != "Empty folder").map(plain)});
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


class Marionette:
    """Firefox's remote protocol, in the context of the browser's own code."""

    def __init__(self):
        def connect():
            connection = socket.socket()
            return connection if connection.connect_ex(("127.0.0.1", 2828)) == 0 else connection.close()

        self.stream = wait_for("Marionette", connect).makefile("rwb")
        self.receive()
        self.send("WebDriver:NewSession")
        self.send("Marionette:SetContext", value="chrome")

    def receive(self):
        return json.loads(self.stream.read(int(b"".join(iter(lambda: self.stream.read(1) or b":", b":")))))

    def send(self, command, **params):
        message = json.dumps([0, 1, command, params]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def run(self, body, *arguments):
        script = f"return (async () => {{ {body} }})()"
        return self.send("WebDriver:ExecuteScript", script=script, args=arguments)["value"]


def firefox(home):
    profile = home / ".mozilla/firefox/trip"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "firefox/j61ny0v9.default-esr/places.sqlite", profile / "places.sqlite")
    command = ["firefox-esr", "--headless", "--marionette", "--remote-allow-system-access", "--profile", profile]
    with running(command, home, stdout=subprocess.DEVNULL):
        browser = Marionette()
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


if "--isolated" not in sys.argv:
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    os.execvp("unshare", ["unshare", "--net", *as_root, sys.executable, __file__, sys.argv[1], "--isolated"])
assert [name for _, name in socket.if_nameindex()] == ["lo"], "the namespace must have only loopback"
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
for trip in (chromium, firefox):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        trip(Path(scratch))
