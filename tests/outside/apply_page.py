"""The apply page in real browsers: decide, export_clean, click, verify_clean, and back again.

Usage: apply_page.py BINARY [chromium|firefox]
With COLLECTION naming someone's Chromium `Bookmarks` file, only the round trip is made, on that.
Needs Linux with chromium, firefox-esr and iproute2.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from drivers import Chromium, Firefox, isolate, wait_for
from trip import API, HOLDING, SAMPLES, Trip

HOSTILE = "<img src=x onerror=\"document.title='run'\"> & </script>"
DEEP, QUOTES, LOCAL = "https://example.net/deep", "https://blog.example.org/quotes", "http://localhost:3000/"
MANY = 1500


def drop_and_undo(trip):
    start, before = trip.tree(), trip.links()
    batch = trip.drop(DEEP, QUOTES, LOCAL, "https://hostile.example/")
    assert trip.export()["changes"]["dropped"] == 4
    assert HOSTILE in trip.text() and not trip.browser.run("return document.querySelector('img')")
    assert not trip.tool("verify_clean", source=trip.source)["clean"]
    default_folder = trip.default_folder()
    assert "4 links dropped" in (said := trip.click()), said
    assert trip.default_folder() == default_folder
    after = trip.links()
    assert after == [link for link in before if link["url"] not in (DEEP, QUOTES, LOCAL, "https://hostile.example/")]
    trip.browser.run("localStorage.clear()")
    trip.browser.open(trip.page)
    assert "4 links dropped" in trip.text() and not trip.has_button()
    trip.wait_until_clean()

    trip.tool("intake")
    trip.undo_and_apply(batch)
    assert trip.tree() == start


def rename_a_folder(trip):
    start = trip.tree()
    batch = trip.confirmed("organize", changes=[{"fromFolder": "Deep", "toFolder": f"{trip.parent_of('Deep')}/Profound"}])
    trip.apply()
    assert json.dumps(trip.tree()) == json.dumps(start).replace('"Deep"', '"Profound"') != json.dumps(start)
    trip.undo_and_apply(batch)
    assert trip.tree() == start


def organize_and_undo(trip):
    start, before = trip.tree(), trip.links()
    changes = [
        {"ids": [trip.id_of(QUOTES)], "toFolder": "Filed/A\\/B", "title": "A better title"},
        {"fromFolder": "Deep", "toFolder": "Filed"},
    ]
    batches = [
        trip.drop(LOCAL),
        trip.confirmed("organize", changes=changes),
        trip.confirmed("organize", tidy=["copies", "empty-folders"]),
    ]
    # A browser respells this URL.
    links = [{"url": "https://saved.example", "title": "Saved", "folder": "Filed"}]
    batches.append(trip.tool("save_links", links=links)["batchId"])
    other = trip.home / "other.html"
    other.write_text('<DT><H3 PERSONAL_TOOLBAR_FOLDER>Leiste</H3><DL><DT><A HREF="https://merged.example/">M</A></DL>')
    export = trip.apply(mergeFrom=["saved", str(other)])
    after = {link["url"]: link for link in trip.links()}
    assert len(after) == len(trip.links()), "one copy of each"
    assert [after[url]["path"][1:] for url in (QUOTES, DEEP, "https://saved.example/")] == [
        ["Filed", "A/B"],
        ["Filed", "Deeper"],
        ["Filed"],
    ]
    assert after[QUOTES]["title"] == "A better title" and after["https://merged.example/"]["path"][0].endswith("bar")
    assert after[QUOTES]["id"] in [link["id"] for link in before]

    trip.tool("intake")
    trip.undo_and_apply(*batches, export["batchId"])
    assert trip.tree() == start


def round_trip(trip):
    """On any collection: rename, file, drop, tidy and merge; apply; undo everything; apply."""
    start = trip.tree()
    trip.tool("intake")
    folders = [row["path"] for row in trip.tool("browse", view="folders")["folders"] if "/" in row["path"]]
    # Once Mobile bookmarks is empty, its links return to a folder that stands in for it.
    for group in trip.tool("browse", where={"folder": "Mobile bookmarks"})["groups"][:1]:
        trip.confirmed("sweep", where={"ids": [line.split()[0] for line in group["links"][:3]]}, action="keep")
    site = trip.tool("overview")["topSites"][0]["site"]
    batches = [
        trip.confirmed("organize", changes=[{"fromFolder": folders[0], "toFolder": folders[0] + " renamed"}]),
        trip.confirmed("organize", where={"site": site}, changes=[{"toFolder": "Filed/By site"}]),
        trip.confirmed("sweep", where={"folder": folders[-1]}, action="drop"),
    ]
    overview = trip.tool("overview")
    batches += [trip.confirmed("sweep", where=it["where"], action=it["action"]) for it in overview["suggestions"]]
    batches += [trip.confirmed("organize", **it["arguments"]) for it in overview["tidy"]]
    export = trip.apply(mergeFrom=[str(SAMPLES / "exports/pocket.csv")])
    assert trip.tree() != start
    trip.undo_and_apply(*filter(None, batches), export["batchId"])
    assert trip.tree() == start
    print(f"{trip.source}: {len(trip.links())} links are as they were after {export['changes']}")


def unticked_and_edited(trip):
    batch = trip.drop(DEEP, QUOTES, LOCAL)
    trip.export()
    trip.untick("localhost")
    trip.browser.run(f"{API} await B.move((await B.search({{url: '{QUOTES}'}}))[0].id, {{parentId: roots[0].id}})")
    said = trip.click()
    assert all(part in said for part in ("1 link dropped", "1 unticked", "Moved or edited")), said
    assert {QUOTES, LOCAL} <= {link["url"] for link in trip.links()}
    trip.wait_until_clean()

    # A page that was open all along must not apply what has been undone.
    later = trip.drop("https://hostile.example/")
    assert trip.export()["changes"]["dropped"] == 1
    for undone in (later, batch):
        trip.tool("undo", batchId=undone)
    assert "out of date" in trip.click() and "https://hostile.example/" in {link["url"] for link in trip.links()}

    # With the holding folder deleted, the link comes back from its record.
    trip.browser.run(f"{API} await B.removeTree(other.children.find((child) => child.title == '{HOLDING}').id)")
    wait_for("the browser saves", lambda: not trip.plan()["holdings"])
    export = trip.apply()
    assert [link["path"][-1] for link in trip.links() if link["url"] == DEEP] == ["Deeper"]

    plan = Path(export["applyPath"], "plan.json")
    plan.write_text(plan.read_text()[:-40])
    trip.browser.open(trip.page)
    assert "damaged" in trip.text()


def closed_half_way(trip):
    trip.browser.run(f"""{API} const parentId = (await B.create({{parentId: other.id, title: "Many"}})).id;
        await B.create({{parentId, title: "Stays", url: "https://stays.example/"}});
        for (let n = 0; n < {MANY}; n++) await B.create({{parentId, title: "n" + n, url: "https://many.example/" + n}})""")
    before = [link for link in trip.links() if "many.example" not in link["url"]]
    trip.wait_until_saved("many.example", MANY)
    trip.tool("intake")
    trip.confirmed("sweep", where={"site": "many.example"}, action="drop")
    trip.export()
    trip.browser.run("""document.getElementById('apply').click(); const bar = document.getElementById('progress');
        while (bar.value < 20) await new Promise((resume) => setTimeout(resume, 1))""")
    trip.browser.open(trip.page)
    trip.text()
    left = len(trip.links()) - len(before)
    assert 0 < left < MANY, left
    assert "Part of this plan is done" in trip.text() and (said := trip.click()).startswith("Done\n"), said
    assert trip.links() == before
    trip.wait_until_clean()


def go(trip):
    trip.export()
    assert "Nothing to apply" in trip.text()
    trip.browser.run(
        f"{API} await B.create({{parentId: other.id, title: {json.dumps(HOSTILE)}, url: 'https://hostile.example/'}})"
    )
    trip.wait_until_saved("hostile.example", 1)
    trip.tool("intake")
    for story in (drop_and_undo, rename_a_folder, organize_and_undo, unticked_and_edited, closed_half_way):
        story(trip)
        print(f"{trip.source}: {story.__name__.replace('_', ' ')}")


def chromium(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "chromium/Default/Bookmarks", profile / "Bookmarks")
    with Chromium.start(home, profile.parent) as browser:
        trip = Trip(home, "chromium", browser)
        go(trip)
        trip.drop(LOCAL)
        export = trip.export()
        links = trip.links()

        with Chromium.start(home, home / "another") as another:
            stranger = Trip(home, "chromium", another)
            another.open("chrome://bookmarks")
            another.run(f"{API} for (const {{url, title}} of {json.dumps(links)}) await B.create({{url, title}})")
            another.load_extension(export["applyPath"])
            assert "another profile" in (said := stranger.text()) and "chromium:Default" in said, said

        assert "1 link dropped" in trip.apply_by_keyboard()
        print("chromium: another profile, and the keyboard")


def firefox(home):
    profile = home / ".mozilla/firefox/trip"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "firefox/j61ny0v9.default-esr/places.sqlite", profile / "places.sqlite")
    with Firefox.start(home, profile) as browser:
        go(Trip(home, "firefox", browser))


def collection(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    shutil.copyfile(os.environ["COLLECTION"], profile / "Bookmarks")
    with Chromium.start(home, profile.parent) as browser:
        trip = Trip(home, "chromium", browser)
        export = trip.export()
        round_trip(trip)

    profile = home / ".mozilla/firefox/trip"
    profile.mkdir(parents=True)
    shutil.rmtree(home / ".config/chromium")
    with Firefox.start(home, profile) as browser:
        trip = Trip(home, "firefox", browser)
        trip.replace_firefox_bookmarks(export["backupPath"])
        trip.export()
        round_trip(trip)


if __name__ == "__main__":
    isolate()
    for family in (collection,) if "COLLECTION" in os.environ else (chromium, firefox):
        if family.__name__ in (sys.argv[2:] or [family.__name__]):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                family(Path(scratch))
