"""What the apply page says is true, and its keys do nothing by surprise.

Usage: page_wording.py BINARY [chromium|firefox|managed]
Needs Linux with chromium, firefox-esr and iproute2.
"""

import json
import subprocess

from scenes import by_hand, drop, empty_profile, ids, organize, plant, play, shape, tell, url
from trip import HOLDING, started

MANY = " ".join(f"many{number}" for number in range(130))


def rows_say_what_changes(trip):
    plant(trip, f"Big[{MANY}] Sorted[s2 s1] Row[p1 p2 p3] Work[moved titled old dropped w1 w2 w3] To[stays]")
    organize(trip, {"fromFolder": "Sorted", "sortBy": "title"})
    organize(trip, {"ids": ids(trip, "moved"), "toFolder": "To"}, {"ids": ids(trip, "titled"), "title": "Better"})
    organize(trip, {"ids": ids(trip, "old"), "url": "https://b.example/old?page=2"})
    organize(trip, {"ids": ids(trip, "p3"), "position": "first"})
    organize(trip, {"ids": ids(trip, "w1"), "toFolder": "Made"})
    drop(trip, "dropped")
    trip.tool("save_links", links=[{"url": url("added"), "title": "added"}])
    trip.export(mergeFrom=["saved"])
    text = trip.text()
    for words in ("by title · starts with s1", "a.example · from Work", "a.example · to the first place"):
        assert words in text, text
    marks = trip.browser.run("return [...document.querySelectorAll('mark')].map((mark) => mark.textContent)")
    assert marks == ["a", "b", "?page=2"] and "Loses its tags" not in text, marks


def what_was_taken_back_is_marked(trip):
    assert (said := trip.click()).startswith("Done\n"), said
    assert "by you" not in trip.reload() and all(row.endswith("Done") for row in trip.rows()), trip.rows()
    by_hand(trip, "await B.move((await find('dropped')).id, {parentId: (await find('Work')).id})")
    text = trip.reload()
    assert "1 put back by you" in text and "link dropped" not in text and "3 links moved" in text, text
    assert [row.split()[0] for row in trip.rows() if row.endswith("Put back by you")] == ["dropped"]

    by_hand(trip, f"""const work = (await find("Work")).id;
        for (const title of ["moved", "w1"]) await B.move((await find(title)).id, {{parentId: work}});
        await B.update((await find("Better")).id, {{title: "titled"}});
        await B.update((await find("old")).id, {{url: "{url("old")}"}});
        for (const title of ["s1", "p3"]) await B.move((await find(title)).id, {{parentId: (await find(title)).parentId}});
        for (const title of ["added", "Made"]) await B.remove((await find(title)).id)""")
    text = trip.reload()
    assert "You have changed what was done" in text and not trip.has_button(), text
    assert [row for row in trip.rows() if "by you" not in row] == []


def the_holding_folder_goes_by_its_name(trip):
    by_hand(trip, f"await B.update((await find('{HOLDING}')).id, {{title: '<b>Trash'}})")
    plant(trip, "later")
    drop(trip, "w2")
    assert '"<b>Trash" in Other bookmarks' in " ".join(trip.export()["steps"])
    assert "“<b>Trash”" in (text := trip.text()) and HOLDING not in text, text
    trip.click()
    assert "Dropped from Work[w2]" in shape(trip, "<b>Trash")
    by_hand(trip, f"await B.update((await find('<b>Trash')).id, {{title: '{HOLDING}'}})")
    trip.wait_until_clean()


def a_sort_is_left_out_with_its_folder(trip):
    before = shape(trip)
    organize(trip, {"ids": ids(trip, "w3 later"), "toFolder": "Fresh"})
    organize(trip, {"fromFolder": "Fresh", "sortBy": "title"})
    trip.export()
    assert "Sort folders: 1" in trip.text(), trip.text()
    trip.browser.run("""[...document.querySelectorAll(".kind")].find((kind) => kind.innerText.startsWith("Make"))
        .querySelector(".change input").click()""")
    assert "0 of 4 changes" in trip.text() and (said := trip.click()).startswith("All is left as it is"), said
    assert shape(trip) == before
    trip.wait_until_clean()


def keys_hold_no_surprise(trip):
    before = shape(trip)
    trip.confirmed("sweep", where={"folder": "Big"}, action="drop")
    trip.export()
    trip.browser.press("/", *"many", "Enter", " ")
    assert "130 of 131 changes" in trip.text(), trip.text()
    assert trip.browser.run("return document.activeElement.closest('.change').innerText").startswith("many0")
    for start in ("search", "apply"):
        trip.browser.run(f"document.getElementById('{start}').focus()")
        trip.browser.press("Escape", "Enter")
        assert trip.browser.run("return document.getElementById('search').value") == ""
        assert trip.browser.run("return !!document.activeElement.closest('.change')") and shape(trip) == before
    assert "129 links dropped" in trip.apply_by_keyboard() and shape(trip, "Big") == "many0"


def the_manifest_has_no_error(trip):
    identifier = trip.page.split("/")[2]
    trip.browser.open("chrome://extensions", api="developerPrivate")
    trip.browser.run("await chrome.developerPrivate.updateProfileConfiguration({inDeveloperMode: true})")
    trip.browser.send("Extensions.loadUnpacked", path=trip.tool("export_clean", source=trip.source)["applyPath"])
    info = trip.browser.run(f"return chrome.developerPrivate.getExtensionInfo('{identifier}')")
    assert info["errorCollection"]["isActive"], info
    assert info["manifestErrors"] + info["installWarnings"] + info["runtimeErrors"] == [], info


STORIES = (
    rows_say_what_changes,
    what_was_taken_back_is_marked,
    the_holding_folder_goes_by_its_name,
    a_sort_is_left_out_with_its_folder,
    keys_hold_no_surprise,
)


def chromium(home):
    with empty_profile(home, "chromium") as trip:
        tell(trip, *STORIES, the_manifest_has_no_error)


def firefox(home):
    with empty_profile(home, "firefox") as trip:
        tell(trip, *STORIES)


def managed(home):
    with empty_profile(home, "chromium") as trip:
        plant(trip, "a b")
    policies = home / "etc/policies/managed"
    policies.mkdir(parents=True)
    (policies / "bookmarks.json").write_text(json.dumps({"EditBookmarksEnabled": False}))
    # Only this script's own mount namespace sees the policy.
    subprocess.run(["mount", "--bind", home / "etc", "/etc/chromium"], check=True)
    with started(home, "chromium") as trip:
        drop(trip, "a")
        trip.export()
        assert "EditBookmarksEnabled" in (said := trip.click()) and "Reload" not in said, said
        assert shape(trip) == "a b"
    subprocess.run(["umount", "/etc/chromium"], check=True)
    print("chromium: a policy is named as the cause")


if __name__ == "__main__":
    play(chromium, firefox, managed)
