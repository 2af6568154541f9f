"""Each kind of change is unticked, asked for again, applied, undone and asked for again, in real browsers.
It also has the changes that only a real browser can judge: exact titles, and Firefox's tags and keywords.

Usage: asking_again.py BINARY [chromium|firefox]
Needs Linux with chromium, firefox-esr and iproute2.
"""

import json
from datetime import UTC, datetime, timedelta

from scenes import by_hand, empty_profile, ids, organize, plant, play, shape, tell, url

# Each kind has a folder of its own, so that all of them can share one plan.
START = "Link[l1 l2] Whole[Gone[g1 g2] g3] From[m1 m2] To[m3] Title[t1] Name[n1] Address[a1] Sort[s2 s1] Back[b1 b2]"
END = "Link[l2] Whole[g3] From[m2] To[m3 m1] Title[Better] Renamed[n1] Address[a1] Sort[s1 s2] Back[b1 b2] last"
UNTICK_ALL = """for (const box of document.querySelectorAll(".kind > .row input")) if (box.checked || box.indeterminate) {
    box.click();
    if (box.checked) box.click();
}"""


def untick_everything(trip, **arguments):
    before = trip.tree()
    trip.export(pageOnly=True, **arguments)
    trip.browser.run(UNTICK_ALL)
    assert (said := trip.click()).startswith("All is left as it is") and trip.tree() == before, said
    trip.wait_until_clean()


def assert_nothing_waits(trip, **arguments):
    export = trip.export(pageOnly=True, **arguments)
    assert not any(export["changes"].values()) and not trip.has_button(), export
    return export


def decide_again(trip, names, action):
    return trip.tool("decide", ids=ids(trip, names), action=action, redecide=True)["batchId"]


def ask_for_every_edit(trip):
    """Returns the batches."""
    changes = [
        {"ids": ids(trip, "m1"), "toFolder": "To"},
        {"ids": ids(trip, "t1"), "title": "Better"},
        {"fromFolder": "Name", "renameTo": "Renamed"},
        {"ids": ids(trip, "a1"), "url": url("a2")},
        {"fromFolder": "Sort", "sortBy": "title"},
        {"ids": ids(trip, "b1"), "bringBack": True},
    ]
    batches = [decide_again(trip, "l1", "drop")]
    batches.append(trip.confirmed("sweep", where={"folder": "Gone"}, action="drop", redecide=True))
    batches += [organize(trip, change) for change in changes]
    assert all(batches), batches
    return batches


def drops_and_edits(trip):
    plant(trip, START)
    by_hand(trip, "await B.remove((await find('b1')).id)")
    plant(trip, "last")
    start = trip.tree()
    ask_for_every_edit(trip)
    untick_everything(trip)
    assert_nothing_waits(trip)
    batches = ask_for_every_edit(trip)
    trip.apply(pageOnly=True)
    assert shape(trip) == END and url("a2") in trip.urls(), shape(trip)
    trip.undo_and_apply(*batches)
    assert trip.tree() == start, shape(trip)
    ask_for_every_edit(trip)
    trip.apply(pageOnly=True)
    assert shape(trip) == END and url("a2") in trip.urls(), shape(trip)


def a_merge_and_a_return(trip):
    plant(trip, "Return[r1 r2] Merged[here]")
    other = trip.home / "other.html"
    other.write_text(f'<DL><DT><H3>Merged</H3><DL><DT><A HREF="{url("new")}">new</A></DL></DL>')
    dropped = decide_again(trip, "r1", "drop")
    trip.apply(pageOnly=True)
    trip.tool("undo", batchId=dropped)
    untick_everything(trip, mergeFrom=[str(other)])
    assert assert_nothing_waits(trip, mergeFrom=[str(other)])["leftByYou"]
    without = shape(trip)
    wanted = without.replace("Return[r2] Merged[here]", "Return[r1 r2] Merged[here new]")
    batches = [decide_again(trip, name, "keep") for name in ("r1", "new")]
    trip.apply(pageOnly=True)
    assert shape(trip) == wanted != without, shape(trip)
    trip.undo_and_apply(*batches)
    assert shape(trip) == without, shape(trip)
    decide_again(trip, "r1 new", "keep")
    trip.apply(pageOnly=True)
    assert shape(trip) == wanted, shape(trip)


def exact_titles(trip):
    plant(trip, "Titles[spaces mark]")
    # Firefox itself takes a leading U+FEFF off a title, and keeps one at the end.
    marked = json.dumps("marked\ufeff" if trip.source == "firefox" else "\ufeffmarked")
    by_hand(trip, f"""await B.update((await find("spaces")).id, {{title: "  two   words "}});
        await B.update((await find("mark")).id, {{title: {marked}}})""")
    trip.wait_until_saved("marked", 1)
    start = trip.tree()
    batch = organize(trip, {"ids": ids(trip, "spaces"), "title": "two words"}, {"ids": ids(trip, "mark"), "title": "marked"})
    trip.export(pageOnly=True)
    assert "2 changes to apply" in trip.text() and all("only spaces or invisible" in row for row in trip.rows())
    trip.apply(pageOnly=True)
    assert shape(trip, "Titles") == "two words marked"
    trip.undo_and_apply(batch)
    assert trip.tree() == start


def tags_are_not_lost_without_a_word(trip):
    plant(trip, "Tags[tagged]")
    old, new = url("tagged"), "https://b.example/tagged"
    tags = "return PlacesUtils.tagging.getTagsForURI(Services.io.newURI(arguments[0]))"
    trip.browser.run_privileged("PlacesUtils.tagging.tagURI(Services.io.newURI(arguments[0]), ['one', 'two'])", old)
    plant(trip, "afterTags")
    batch = organize(trip, {"ids": ids(trip, "tagged"), "url": new})
    assert trip.export(pageOnly=True)["tagsWaiting"] == 1 and "Loses its tags" in trip.text()
    trip.apply(pageOnly=True)
    assert trip.browser.run_privileged(tags, new) == []
    trip.tool("undo", batchId=batch)
    assert not trip.export(pageOnly=True).get("tagsWaiting") and "Loses its tags" not in trip.text()
    trip.apply(pageOnly=True)
    assert trip.browser.run_privileged(tags, old) == ["one", "two"]


def no_keyword_is_deleted(trip):
    plant(trip, "Keywords[old taken]")
    keywords = {"kold": url("old"), "knew": url("taken")}
    for keyword, address in keywords.items():
        trip.browser.run_privileged("await PlacesUtils.keywords.insert(arguments[0])", {"keyword": keyword, "url": address})
    plant(trip, "afterKeywords")
    preview = trip.tool("organize", changes=[{"ids": ids(trip, "old"), "url": url("taken")}])
    assert preview["count"] == 0 and "keyword" in json.dumps(preview).lower(), preview
    assert_nothing_waits(trip)
    fetch = "return (await PlacesUtils.keywords.fetch(arguments[0]))?.url.href"
    assert {keyword: trip.browser.run_privileged(fetch, keyword) for keyword in keywords} == keywords


def links_that_timed_out(trip):
    """This comes last, because it moves the server's clock."""
    trip.confirmed("sweep", where={"site": "a.example"}, action="keep")
    plant(trip, "Late[late1 late2 kept]")
    decide_again(trip, "kept", "keep")
    assert "late2" in json.dumps(trip.tool("today"))
    trip.now = (datetime.now(UTC) + timedelta(days=5)).strftime("%Y-%m-%dT%H:%M:%SZ")
    export = trip.export(pageOnly=True, alsoTimedOut=True)
    assert export["changes"]["dropped"] == 2, export
    trip.untick("late1")
    assert "1 link dropped, 1 unticked" in (said := trip.click()), said
    trip.wait_until_clean()
    assert_nothing_waits(trip, alsoTimedOut=True)
    # Like a whole merge, alsoTimedOut names no link, so it takes a drop to overrule the untick.
    batch = decide_again(trip, "late1", "drop")
    trip.apply(pageOnly=True)
    assert shape(trip, "Late") == "kept"
    trip.undo_and_apply(export["batchId"], batch)
    assert shape(trip, "Late") == "late1 late2 kept"
    decide_again(trip, "late1", "drop")
    trip.apply(pageOnly=True, alsoTimedOut=True)
    assert shape(trip, "Late") == "kept"


def go(home, source, *stories):
    with empty_profile(home, source) as trip:
        tell(trip, drops_and_edits, a_merge_and_a_return, exact_titles, *stories, links_that_timed_out)


def chromium(home):
    go(home, "chromium")


def firefox(home):
    go(home, "firefox", tags_are_not_lost_without_a_word, no_keyword_is_deleted)


if __name__ == "__main__":
    play(chromium, firefox)
