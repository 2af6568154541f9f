"""One browser profile and the server, as a person and their assistant would use them."""

import json
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from drivers import Chromium, Firefox, wait_for
from stdio import PROJECT, call

SAMPLES = PROJECT / "tests/samples"
HOLDING = "Dropped (bookmarks-lifecycle)"
API = "const B = chrome.bookmarks, roots = (await B.getTree())[0].children;"
API += "const other = roots.find((root) => root.folderType == 'other' || root.id == 'unfiled_____');"


class Trip:
    def __init__(self, home, source, browser):
        self.home, self.source, self.browser, self.page = home, source, browser, None
        self.now = ""  # The server's clock. While this is empty, it is the real one.

    def tool(self, name, **arguments):
        return call(sys.argv[1], self.home, name, arguments, now=self.now)

    def confirmed(self, name, **arguments):
        preview = self.tool(name, **arguments)
        return preview["count"] and self.tool(name, **arguments, confirm=preview["token"])["batchId"]

    def id_of(self, url):
        items = json.loads((self.home / ".bookmarks-lifecycle/state.json").read_text())["items"]
        return next(key for key, item in items.items() if item["url"] == url)

    def parent_of(self, folder):
        return self.tool("browse", where={"folder": folder})["groups"][0]["folder"].split(f"/{folder}")[0]

    def drop(self, *urls):
        return self.confirmed("sweep", where={"ids": [self.id_of(url) for url in urls]}, action="drop")

    def export(self, **arguments):
        export = self.tool("export_clean", source=self.source, **arguments)
        if self.page:
            self.browser.open(self.page)
        else:
            self.page = self.browser.load_extension(export["applyPath"])
        self.text()
        return export

    def plan(self):
        return json.loads(Path(self.tool("export_clean", source=self.source)["applyPath"], "plan.json").read_text())

    def text(self):
        script = "return document.querySelector('#bar:not([hidden]), #notice:not([hidden])') && document.body.innerText"
        return wait_for("the page", lambda: self.browser.run(script))

    def click(self):
        self.browser.run("document.getElementById('apply').click()")
        return self.outcome()

    def outcome(self):
        script = "const [notice, progress] = ['notice', 'progress'].map((id) => document.getElementById(id));"
        script += "return progress.hidden && !notice.hidden && notice.innerText"
        return wait_for("the result", lambda: self.browser.run(script))

    def untick(self, words):
        """By the keyboard alone: the first change that the search finds."""
        self.browser.press("/", *words, "ArrowDown", " ")

    def apply_by_keyboard(self):
        self.browser.press("Escape")
        self.browser.press("Tab", shift=True)
        self.browser.press("Enter")
        return self.outcome()

    def reload(self):
        self.browser.open(self.page)
        return self.text()

    def rows(self):
        """The text of each change that is in view."""
        return self.browser.run("return [...document.querySelectorAll('.change')].map((row) => row.innerText)")

    def has_button(self):
        return self.browser.run("return !!document.getElementById('apply').offsetParent")

    def drag_back(self, url):
        self.browser.run(f"{API} await B.move((await B.search({{url: '{url}'}}))[0].id, {{parentId: other.id}})")

    def urls(self):
        return {link["url"] for link in self.links()}

    def links(self):
        """Each link outside the holding folder, in order, with all that it should keep."""
        return self.browser.run(f"""{API} const flat = (node, path) => node.url
            ? [{{url: node.url, title: node.title, path, id: node.id, added: node.dateAdded, used: node.dateLastUsed}}]
            : node.title == "{HOLDING}" ? [] : (node.children ?? []).flatMap((child) => flat(child, [...path, node.title]));
            return JSON.parse(JSON.stringify(roots.flatMap((root) => flat(root, []))))""")

    def tree(self):
        """All but the holding folder, with order, separators, ids and dates."""
        return self.browser.run(f"""{API} const plain = ({{id, title, url, type, dateAdded, children}}) =>
            ({{id, title, url, type, dateAdded, children: children?.filter((child) => child.title != "{HOLDING}").map(plain)}});
            return JSON.parse(JSON.stringify(roots.map(plain)))""")

    def apply(self, **arguments):
        export = self.export(**arguments)
        assert (said := self.click()).startswith("Done\n"), said
        self.wait_until_clean()
        return export

    def replace_firefox_bookmarks(self, html):
        """Also forgets the state, which wrote that file."""
        self.browser.run_privileged(
            """const module = ChromeUtils.importESModule("resource://gre/modules/BookmarkHTMLUtils.sys.mjs");
            await module.BookmarkHTMLUtils.importFromFile(arguments[0], {replace: true})""",
            shutil.copy(html, self.home),
        )
        shutil.rmtree(self.home / ".bookmarks-lifecycle")

    def default_folder(self):
        """Where Chromium saves a new bookmark: the folder that last received something."""
        if self.source != "chromium":
            return None
        return self.browser.run(f"""{API} const folders = (node) => node.url ? [] : [node, ...node.children.flatMap(folders)];
            return roots.flatMap(folders).sort((a, b) => (b.dateGroupModified ?? 0) - (a.dateGroupModified ?? 0))[0].id""")

    def wait_until_clean(self):
        check = self.tool("verify_clean", source=self.source, waitSeconds=15)
        assert check["clean"], check
        return check

    def wait_until_saved(self, query, total):
        wait_for("the browser saves", lambda: self.tool("search_bookmarks", query=query)["total"] == total)

    def undo_and_apply(self, *batches):
        for batch in reversed(batches):
            assert self.tool("undo", batchId=batch)["failedCount"] == 0
        self.apply()


@contextmanager
def started(home, source):
    profile = home / (".mozilla/firefox/trip" if source == "firefox" else ".config/chromium")
    profile.mkdir(parents=True, exist_ok=True)
    with (Firefox if source == "firefox" else Chromium).start(home, profile) as browser:
        yield Trip(home, source, browser)
