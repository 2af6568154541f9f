"""Filing, a rule and saving in real Chromium, all undone to the same tree; and a search of what it really visited.

Usage: everyday.py BINARY
With COLLECTION naming someone's Chromium `Bookmarks` file, its loose links are filed. None of them is opened.
"""

import json
import os
import shutil
import tempfile
import threading
from collections import Counter
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from drivers import Chromium, isolate, wait_for
from trip import API, Trip

OWN_FOLDERS = {
    "Baking": ("oven.example", "Sourdough", ["starter", "rye loaf", "bagels", "focaccia", "pizza", "waffles"]),
    "Cycling": ("spokes.example", "Bicycle", ["chains", "brakes", "saddles", "tyres", "gears", "lights"]),
    "Stars": ("sky.example", "Telescope", ["mirrors", "mounts", "filters", "finders", "lenses", "tripods"]),
}
UNPLACED = "https://council.example/bins"
RULE_FOLDER, RULE_SITE = "Kiln notes", "kilns.example"
VISITED = "Mixing a celadon glaze"
ROOTS = {"bookmark_bar": "Bookmarks bar", "other": "Other bookmarks", "synced": "Mobile bookmarks"}
EMPTY = {
    "version": 1,
    "roots": {
        key: {"type": "folder", "id": str(number), "name": name, "children": []}
        for number, (key, name) in enumerate(ROOTS.items(), 1)
    },
}


class Page(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>{VISITED}</title>".encode())

    def log_message(self, *_: object) -> None:
        pass


def save(trip: Trip, title: str, url: str, parent: str = "") -> None:
    """As the person does in the browser. Without `parent`, in Other bookmarks."""
    link = json.dumps({"title": title, "url": url})
    trip.browser.run(f"{API} await B.create({{...{link}, parentId: '{parent}' || other.id}})")


def make_toolbar_folder(trip: Trip, title: str) -> str:
    return trip.browser.run(f"""{API} const bar = roots.find((root) => root.folderType == 'bookmarks-bar');
        return (await B.create({{parentId: bar.id, title: {json.dumps(title)}}})).id""")


def paths_of(trip: Trip, url: str) -> list[list[str]]:
    return [link["path"] for link in trip.links() if link["url"] == url]


def folder_count(nodes: list[dict]) -> int:
    return sum(1 + folder_count(node["children"]) for node in nodes if "children" in node)


def furnish(trip: Trip) -> None:
    """The last link of each made-up folder lies loose."""
    if "COLLECTION" not in os.environ:
        for title, (site, subject, names) in OWN_FOLDERS.items():
            folder = make_toolbar_folder(trip, title)
            for name in names:
                url = f"https://{site}/{name.replace(' ', '-')}"
                save(trip, f"{subject} {name}", url, "" if name == names[-1] else folder)
        save(trip, "Collection days", UNPLACED)
    save(trip, "Cone chart", f"https://{RULE_SITE}/cones", make_toolbar_folder(trip, RULE_FOLDER))
    trip.wait_until_saved(RULE_SITE, 1)
    trip.tool("intake")


def file_loose_links(trip: Trip) -> str:
    before, folders = trip.links(), folder_count(trip.tree())
    proposal = trip.tool("browse", view="filing")
    groups = {group["folder"]: [link.split()[0] for link in group["links"]] for group in proposal["groups"]}
    assert groups, "no loose link has a suggested folder"
    changes = [{"ids": ids, "toFolder": folder} for folder, ids in groups.items()]
    batch = trip.confirmed("organize", changes=changes, keep=True)
    trip.apply()

    after, was_in = trip.links(), {link["id"]: link["path"] for link in before}
    assert {link["id"]: link["added"] for link in after} == {link["id"]: link["added"] for link in before}
    assert folder_count(trip.tree()) <= folders, "a folder was made"
    moved = [link for link in after if link["path"] != was_in[link["id"]]]
    # A path may escape a slash in a folder's name, and a link with several loose copies is proposed once.
    arrived = Counter("/".join(link["path"]).replace("\\", "") for link in moved)
    proposed = Counter({folder.replace("\\", ""): len(ids) for folder, ids in groups.items()})
    assert arrived.keys() == proposed.keys() and arrived >= proposed, (arrived.total(), proposed.total())
    if "COLLECTION" not in os.environ:
        assert {link["path"][-1]: link["url"].split("/")[2] for link in moved} == {
            title: site for title, (site, _, _) in OWN_FOLDERS.items()
        }
        assert proposal["unplaced"] == 1 and paths_of(trip, UNPLACED) == [["Other bookmarks"]]
    print(f"{len(moved)} loose links are filed in {len(groups)} folders, and {proposal['unplaced']} stay")
    return batch


def file_by_rule(trip: Trip, url: str) -> list[str]:
    rule = {"where": {"site": RULE_SITE}, "changes": [{"toFolder": RULE_FOLDER}], "remember": True}
    made = trip.tool("organize", **rule, confirm=trip.tool("organize", **rule)["token"])
    save(trip, "Firing schedules", url)
    trip.wait_until_saved(RULE_SITE, 2)
    [filed] = trip.tool("today")["filedByRule"]
    assert (filed["ruleId"], filed["count"]) == (made["ruleId"], 1)
    assert paths_of(trip, url) == [["Other bookmarks"]]
    trip.apply(pageOnly=True)
    assert paths_of(trip, url) == [["Bookmarks bar", RULE_FOLDER]]
    assert not trip.tool("today").get("filedByRule")
    assert [rule["linksFiled"] for rule in trip.tool("overview")["rules"]] == [1]
    print("a rule files a page that was saved in the browser")
    return [made["batchId"], filed["batchId"]]


def save_into_browser(trip: Trip) -> str:
    link = {"url": "https://clay.example/wedging", "title": "Wedging clay", "folder": RULE_FOLDER}
    batch = trip.tool("save_links", links=[link], into=trip.source, action="keep")["batchId"]
    trip.apply()
    assert paths_of(trip, link["url"]) == [["Bookmarks bar", RULE_FOLDER]]
    print("a link is saved into the browser")
    return batch


def file_save_and_undo(trip: Trip) -> None:
    start, url = trip.tree(), f"https://{RULE_SITE}/schedules"
    batches = [file_loose_links(trip), *file_by_rule(trip, url), save_into_browser(trip)]
    trip.undo_and_apply(*batches)
    assert not trip.tool("overview").get("rules")
    # The person saved this one, so undoing only puts it back.
    assert paths_of(trip, url) == [["Other bookmarks"]]
    trip.browser.run(f"{API} await B.remove((await B.search({{url: '{url}'}}))[0].id)")
    assert trip.tree() == start
    print("all of it is undone to the same tree")


def search_history(trip: Trip) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/mixing"
        trip.browser.open("about:blank", api="loadTimes")
        trip.browser.send("Page.navigate", url=url, transitionType="typed")

        def search(**period: str) -> list[dict]:
            return trip.tool("search_bookmarks", query=VISITED, **{"in": "history"}, **period)["results"]

        [page] = wait_for("the browser writes its history", search)
        server.shutdown()
    assert (page["url"], page["title"], page["visitCount"], page["bookmarked"]) == (url, VISITED, 1, False), page
    last_week = str(date.today() - timedelta(days=7))
    assert search(visitedSince=last_week) == [page] and not search(visitedUntil=last_week)
    assert trip.tool("search_bookmarks", query=VISITED)["total"] == 0
    print("a visited page is found in the history")


def go(home: Path) -> None:
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    if "COLLECTION" in os.environ:
        shutil.copyfile(os.environ["COLLECTION"], profile / "Bookmarks")
    else:
        (profile / "Bookmarks").write_text(json.dumps(EMPTY))
    with Chromium.start(home, profile.parent) as browser:
        trip = Trip(home, "chromium", browser)
        trip.export()
        furnish(trip)
        file_save_and_undo(trip)
        search_history(trip)


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        go(Path(scratch))
