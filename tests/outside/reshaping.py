"""The everyday requests in real browsers: each is applied, checked, and undone to the same tree.

Usage: reshaping.py BINARY [chromium|firefox]
With COLLECTION naming someone's Chromium `Bookmarks` file, they are made on that.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from drivers import Chromium, Firefox, isolate
from trip import API, SAMPLES, Trip

FOLDERS = {
    "Work things": ["b10", "Éclair", "b2", "a"],
    "Bank things": ["z?utm_source=feed", "y"],
    "Trip things": ["rome", "oslo"],
}


def furnish(trip):
    """What the requests are about, beside whatever the profile has."""
    trip.browser.run(f"""{API} const bar = roots.find((root) => root.folderType == 'bookmarks-bar' || root.id == 'toolbar_____');
        await B.create({{parentId: bar.id, title: "News", url: "https://news.example/?fbclid=1&page=2"}});
        await B.create({{parentId: bar.id, title: "Mail", url: "https://inbox.example/"}});
        for (const [title, names] of Object.entries({json.dumps(FOLDERS)})) {{
            const parentId = (await B.create({{parentId: other.id, title}})).id;
            for (const name of names) await B.create({{parentId, title: name + " - Wiki", url: "https://old-wiki.example/" + name}});
        }}""")
    trip.wait_until_saved("old-wiki.example", 8)
    trip.tool("intake")


def column(links, folder, key):
    """Firefox's saved searches are no bookmarks."""
    return [link[key] for link in links if link["path"][-1] == folder and not link["url"].startswith("place:")]


def each_request(trip):
    start, before = trip.tree(), trip.links()
    bar = next(link["path"][0] for link in before if link["title"] == "Mail" and "inbox.example" in link["url"])
    identities = [(link["id"], link["added"]) for link in before]

    def is_in_place(links):
        return [(link["id"], link["added"]) for link in links] == identities

    requests = [
        (
            {"fromFolder": "Work things", "sortBy": "title"},
            lambda links: [title.split()[0] for title in column(links, "Work things", "title")] == ["a", "b2", "b10", "Éclair"],
        ),
        ({"sortBy": "site"}, lambda links: links != before and len(links) == len(before)),
        (
            {"ids": [trip.id_of("https://inbox.example/")], "position": "first"},
            lambda links: next(link for link in links if link["path"][0] == bar)["title"] == "Mail",
        ),
        ({"clearTitle": True}, lambda links: is_in_place(links) and not any(column(links, bar, "title"))),
        ({"fromFolder": "Work things", "renameTo": "Job"}, lambda links: is_in_place(links) and column(links, "Job", "id")),
        (
            {"findInUrl": "old-wiki.example", "replaceWith": "Wiki.example/ü"},
            lambda links: is_in_place(links) and "https://wiki.example/%C3%BC/rome" in column(links, "Trip things", "url"),
        ),
        ({"stripTracking": True}, lambda links: is_in_place(links) and "https://news.example/?page=2" in column(links, bar, "url")),
        ({"findInTitle": " - Wiki"}, lambda links: column(links, "Trip things", "title") == ["rome", "oslo"]),
    ]
    for change, has_happened in requests:
        batch = trip.confirmed("organize", changes=[change])
        export = trip.apply(pageOnly=True)
        assert has_happened(trip.links()), change
        assert trip.tool("intake")["added"] == 0 and trip.tool("history")["batches"][0]["status"] == "applied"
        trip.undo_and_apply(batch)
        assert trip.tree() == start, change
        print(f"{trip.source}: {change} is undone after { ({key: count for key, count in export['changes'].items() if count}) }")


def protect_and_recover(trip):
    start = trip.tree()
    batches = [trip.confirmed("sweep", where={"site": "old-wiki.example"}, action="drop")]
    batches.append(trip.confirmed("organize", changes=[{"fromFolder": "Bank things", "protect": True}]))
    trip.apply()
    assert [link["path"][-1] for link in trip.links() if "old-wiki" in link["url"]] == ["Bank things"] * 2
    trip.undo_and_apply(*batches)
    assert trip.tree() == start

    titles = column(trip.links(), "Trip things", "title")
    trip.browser.run(f"{API} await B.removeTree(other.children.find((child) => child.title == 'Trip things').id)")
    trip.wait_until_saved("old-wiki.example", 6)
    without = trip.tree()
    batch = trip.confirmed("organize", changes=[{"fromFolder": "Trip things", "bringBack": True}])
    trip.apply()
    assert column(trip.links(), "Trip things", "title") == titles
    trip.undo_and_apply(batch)
    assert trip.tree() == without
    print(f"{trip.source}: protect and recover")


def go(trip):
    trip.export()
    furnish(trip)
    each_request(trip)
    protect_and_recover(trip)


def chromium(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    shutil.copyfile(os.environ.get("COLLECTION", SAMPLES / "chromium/Default/Bookmarks"), profile / "Bookmarks")
    with Chromium.start(home, profile.parent) as browser:
        go(Trip(home, "chromium", browser))


def firefox(home):
    profile = home / ".mozilla/firefox/trip"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "firefox/j61ny0v9.default-esr/places.sqlite", profile / "places.sqlite")
    with Firefox.start(home, profile) as browser:
        trip = Trip(home, "firefox", browser)
        if "COLLECTION" in os.environ:
            trip.replace_firefox_bookmarks(trip.tool("export_clean", source=os.environ["COLLECTION"])["backupPath"])
        go(trip)


if __name__ == "__main__":
    isolate()
    for family in (chromium, firefox):
        if family.__name__ in (sys.argv[2:] or [family.__name__]):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                family(Path(scratch))
