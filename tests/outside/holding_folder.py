"""The holding folder cannot be mistaken for the person's own, and Apply leaves the Ctrl+D menu as it was.

Usage: holding_folder.py BINARY [chromium|firefox|few_folders|signed_in|remembered_folder]
Needs Linux with chromium, firefox-esr and iproute2.
"""

import json

from drivers import wait_for
from scenes import FIND, by_hand, drop, empty_profile, ids, organize, plant, play, shape, tell, url
from signed_in_profile import account_bookmarks
from trip import API, HOLDING, started

RECEIPTS = "Dropped: receipts of Apply, for your assistant"
FOLDERS = f"""{API} const folders = (node, isAbove) => {{
        const isHeld = isAbove || node.title == "{HOLDING}";
        const {{id, title, parentId}} = node, modified = node.dateGroupModified ?? 0;
        return node.url ? [] : [{{id, title, parentId, modified, isHeld, isRoot: roots.includes(node)}},
            ...node.children.flatMap((child) => folders(child, isHeld))];
    }};
    return roots.flatMap((root) => folders(root, false))"""


def newest_first(trip):
    return sorted(trip.browser.run(FOLDERS), key=lambda folder: -folder["modified"])


def apply_and_check_the_menu(trip):
    """Returns the titles in the menu, which offers the top folders apart from its five."""
    before = newest_first(trip)
    trip.export(pageOnly=True)
    assert (said := trip.click()).startswith("Done\n"), said
    trip.wait_until_clean()
    if trip.source != "chromium":
        return None
    after = newest_first(trip)
    theirs = {folder["id"] for folder in after if not folder["isHeld"]}
    still_theirs = [folder for folder in before if folder["id"] in theirs and not folder["isHeld"]]
    expected = [folder["id"] for folder in still_theirs if not folder["isRoot"]][:5]
    listed = [folder for folder in after if not folder["isRoot"]]
    assert [folder["id"] for folder in listed[: len(expected)]] == expected, (before, after)
    dates = [folder["modified"] for folder in listed[: len(expected) + 1]]
    assert len(set(dates)) == len(dates), "a tie would leave the order to chance"
    assert after[0]["id"] == still_theirs[0]["id"], "a new bookmark goes where it would have gone"
    return [folder["title"] for folder in listed[:5]]


def check_names(trip, dropped_whole=()):
    held = [folder for folder in trip.browser.run(FOLDERS) if folder["isHeld"]]
    assert {folder["title"] for folder in held if not folder["title"].startswith("Dropped")} == set(dropped_whole)
    assert len({(folder["parentId"], folder["title"]) for folder in held}) == len(held), "two siblings have one name"


def one_group_for_each_folder(trip):
    plant(trip, "A[a1 a2] B[b1 b2] C[c1] D[d1] E[e1 e2] Work[w1 w2 w3] Recipes[r1 r2] Days[t1 t2 t3 t4 t5 t6]")
    for names in ("r1 w1", "w2"):
        drop(trip, names)
        assert apply_and_check_the_menu(trip) in (None, ["Days", "Recipes", "Work", "E", "D"])
    assert shape(trip, HOLDING).startswith(f"Dropped from Work[w1 w2] Dropped from Recipes[r1] {RECEIPTS}[")
    check_names(trip)


def filing_and_dropping_a_recent_folder(trip):
    filed = organize(trip, {"ids": ids(trip, "a1"), "toFolder": "B"}, {"ids": ids(trip, "e1"), "toFolder": "New"})
    assert apply_and_check_the_menu(trip) in (None, ["Days", "Recipes", "Work", "E", "D"])
    dropped = drop(trip, "r2")
    assert "Recipes" not in (apply_and_check_the_menu(trip) or [])
    assert "dropped from other bookmarks[recipes[r2 r1]]" in shape(trip, HOLDING).lower()
    check_names(trip, dropped_whole=["Recipes"])
    for batch in (dropped, filed):
        trip.tool("undo", batchId=batch)
    apply_and_check_the_menu(trip)
    assert shape(trip).startswith("A[a1 a2] B[b1 b2] C[c1] D[d1] E[e1 e2] Work[w3] Recipes[r2] Days[")
    assert "Dropped from Recipes[r1]" in shape(trip, HOLDING)


def receipts_come_last(trip):
    for name in ("t1", "t2", "b1"):
        drop(trip, name)
        apply_and_check_the_menu(trip)
    links, receipts = shape(trip, HOLDING).split(RECEIPTS)
    assert "receipt" not in links and links.endswith("Dropped from Days[t1 t2] Dropped from B[b1] "), links
    assert receipts.count("[]") == receipts.count("Dropped, receipt: ") <= 4 and receipts.endswith("[]]"), receipts


def a_link_saved_among_the_dropped(trip):
    drop(trip, "d1")
    trip.export(pageOnly=True)
    by_hand(trip, f"await B.create({{parentId: (await find('Dropped from B')).id, title: 'mine', url: '{url('mine')}'}})")
    assert "did not put there: “mine” in “Dropped from B”" in trip.reload().replace("\u2068", "").replace("\u2069", "")
    trip.wait_until_saved("a.example/mine", 1)
    drop(trip, "b2")
    trip.apply(pageOnly=True)
    assert (shape(trip, "Dropped from B"), shape(trip, "B")) == ("mine", "b2 b1")
    by_hand(trip, "await B.move((await find('mine')).id, {parentId: other.id})")
    assert "did not put there" not in trip.reload()


def go(home, source):
    with empty_profile(home, source) as trip:
        tell(trip, one_group_for_each_folder, filing_and_dropping_a_recent_folder, receipts_come_last)
        tell(trip, a_link_saved_among_the_dropped)


def chromium(home):
    go(home, "chromium")


def firefox(home):
    go(home, "firefox")


def few_folders(home):
    """The page was last saved to Mobile bookmarks, which Chromium hides once the plan has emptied it."""
    with empty_profile(home, "chromium") as trip:
        plant(trip, "Work[w1 w2 w3] stays")
    file = home / ".config/chromium/Default/Bookmarks"
    bookmarks = json.loads(file.read_text())
    mobile = bookmarks["roots"]["synced"]
    mobile["date_modified"] = str(int(bookmarks["roots"]["other"]["date_modified"]) + 5000)
    mobile["children"] = [{"id": "90", "name": "phone", "type": "url", "url": url("phone"), "date_added": "13300000000000000"}]
    file.write_text(json.dumps(bookmarks))
    with started(home, "chromium") as trip:
        trip.tool("intake")
        trip.export()
        drop(trip, "phone w1")
        organize(trip, {"ids": ids(trip, "w2"), "toFolder": "New"})
        assert apply_and_check_the_menu(trip)[:2] == ["Work", "New"]
        print("chromium: with few folders ours come last, and an emptied Mobile bookmarks stops nothing")


def signed_in(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    (profile / "AccountBookmarks").write_text(account_bookmarks([url("synced")]))
    with empty_profile(home, "chromium") as trip:
        # Chromium shows the device's folders only once they hold something, so this goes to the account.
        plant(trip, "A[a1 a2] B[b1] C[c1] D[d1 d2]")
    file = profile / "Bookmarks"
    bookmarks = json.loads(file.read_text())
    link = {"id": "900", "name": "local", "type": "url", "url": url("local"), "date_added": "13300000000000000"}
    bookmarks["roots"]["other"]["children"] = [link]
    file.write_text(json.dumps(bookmarks))
    with started(home, "chromium") as trip:
        trip.export()
        plant(trip, "E[e1 e2] F[f1 f2]")
        by_hand(trip, "await B.remove((await B.create({parentId: (await find('C')).id, title: 'x'})).id)")
        drop(trip, "a1 e1")
        organize(trip, {"ids": ids(trip, "d1"), "toFolder": "A"})
        assert apply_and_check_the_menu(trip) == ["C", "F", "E", "D", "B"]
        assert [folder["title"] for folder in newest_first(trip)].count(HOLDING) == 2
        check_names(trip)
        print("signed in: the menu is as it was, with folders of the account and of the device")


def remembered_folder(home):
    """Firefox's Ctrl+D saves into the folder that was chosen last. That folder is then dropped."""
    with empty_profile(home, "firefox") as trip:
        plant(trip, "Old[Reading[r1 r2] o1] stays")
        chosen = trip.browser.run(f"{API} {FIND} return (await find('Reading')).id")
        trip.browser.run_privileged(
            """Services.prefs.setCharPref("browser.bookmarks.defaultLocation", arguments[0]);
            Services.prefs.savePrefFile(null)""",
            chosen,
        )
        wait_for("the setting is saved", lambda: chosen in (home / ".mozilla/firefox/trip/prefs.js").read_text())
        dropped = drop(trip, "r1 r2 o1")
        trip.apply()
        assert shape(trip, "Old") == "Reading[r1 r2] o1"
        trip.browser.run_privileged("await PlacesCommandHook.bookmarkPage(); StarUI.panel.hidePopup()")
        saved = f"{API} return (await B.search({{}})).filter((node) => node.url?.startsWith('moz-extension:'))"
        assert [link["parentId"] for link in wait_for("the save", lambda: trip.browser.run(saved))] == ["toolbar_____"]
        trip.undo_and_apply(dropped)
        assert shape(trip) == "Old[Reading[r1 r2] o1] stays"
        print("firefox: Ctrl+D does not follow its last folder into the holding folder")


if __name__ == "__main__":
    play(chromium, firefox, few_folders, signed_in, remembered_folder)
