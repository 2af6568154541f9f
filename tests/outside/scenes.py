"""Small trees in a real browser, written as the Rust tests write them: `a Work[w1 w2]`.

A link is its title, at https://a.example/TITLE. Trees are planted in Other bookmarks.
"""

import json
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from drivers import isolate, wait_for
from trip import API, HOLDING, started

SHAPE = """const shape = (folder) => folder.children.filter((child) => child.title != hidden)
    .map((child) => child.url ? child.title : `${child.title}[${shape(child)}]`).join(" ");"""
FIND = "const find = async (title) => (await B.search({})).find((node) => node.title == title);"


def url(name):
    return f"https://a.example/{name}"


@contextmanager
def empty_profile(home, source):
    """A running browser that has the page loaded."""
    if source == "chromium":
        profile = home / ".config/chromium/Default"
        profile.mkdir(parents=True, exist_ok=True)
        roots = {
            key: {"id": str(number), "name": key, "type": "folder", "date_added": "13300000000000000", "children": []}
            for number, key in enumerate(("bookmark_bar", "other", "synced"), 1)
        }
        (profile / "Bookmarks").write_text(json.dumps({"version": 1, "roots": roots}))
    with started(home, source) as trip:
        if source == "firefox":
            trip.browser.run_privileged("await PlacesUtils.bookmarks.eraseEverything()")
        trip.export()
        yield trip


def plant(trip, tree):
    """Returns once the server has taken it in. Each folder is modified in a millisecond of its own."""
    words = tree.replace("[", "[ ").replace("]", " ] ").split()
    trip.browser.run(f"""{API} const path = [other.id];
        for (const word of {json.dumps(words)}) {{
            const parentId = path.at(-1);
            if (word == "]") path.pop();
            else if (word.endsWith("[")) path.push((await B.create({{parentId, title: word.slice(0, -1)}})).id);
            else await B.create({{parentId, title: word, url: "{url("")}" + word}});
            for (const start = Date.now(); Date.now() == start; );
        }}""")
    last = url([word for word in words if word[-1] not in "[]"][-1])
    wait_for("the browser saves", lambda: last in json.dumps(trip.tool("search_bookmarks", query=last)["results"]))
    trip.tool("intake")


def shape(trip, folder=None):
    """What the folder with this title holds, or else Other bookmarks, less the holding folder."""
    start = f"(await B.getSubTree((await find({json.dumps(folder)})).id))[0]" if folder else "other"
    return trip.browser.run(f"{API} {FIND} const hidden = '{HOLDING}'; {SHAPE} return shape({start})")


def by_hand(trip, script):
    """Changes the bookmarks as the person would. The script has `B`, `other` and `find(title)`."""
    trip.browser.run(f"{API} {FIND} {script}")


def drop(trip, names):
    return trip.drop(*map(url, names.split()))


def ids(trip, names):
    return [trip.id_of(url(name)) for name in names.split()]


def organize(trip, *changes):
    return trip.confirmed("organize", changes=changes)


def play(*stories):
    """Runs those that the command line names, or else all, each in a home folder of its own."""
    isolate()
    for story in stories:
        if story.__name__ in (sys.argv[2:] or [story.__name__]):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                story(Path(scratch))


def tell(trip, *stories):
    """Runs them one after another in one browser."""
    for story in stories:
        story(trip)
        print(f"{trip.source}: {story.__name__.replace('_', ' ')}", flush=True)
