"""What a person unticks or drags back stands, in real browsers; and Chromium when it is signed in.

Usage: last_word.py BINARY [chromium|firefox|signed_in|new_account|older_page]
Needs Linux with chromium, firefox-esr and iproute2.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from drivers import isolate, wait_for
from signed_in_profile import account_bookmarks
from stdio import PROJECT
from trip import API, HOLDING, SAMPLES, started

MANY = 1200
UNTICKED, DRAGGED = "https://many.example/777", "https://many.example/5"
UNTICK_IN_ANOTHER_TAB = """const tab = open("apply.html"), box = () => tab.document?.querySelector(".change input");
    while (!box()) await new Promise((resume) => setTimeout(resume, 50));
    box().click();
    tab.close()"""
NO_HOLDING = f"""{API} for (const it of await B.search({{title: "{HOLDING}"}})) await B.removeTree(it.id)"""


def with_sample(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "chromium/Default/Bookmarks", profile / "Bookmarks")
    return profile


def stands_after_a_restart(home, source):
    with started(home, source) as trip:
        trip.export()
        trip.browser.run(f"""{API} for (let n = 0; n < {MANY}; n++) {{
            if (n % 40 == 0) var parentId = (await B.create({{parentId: other.id, title: "Part " + n}})).id;
            await B.create({{parentId, title: n == 777 ? "Crème brûlée" : "n" + n, url: "https://many.example/" + n}});
          }}
          for (const n of [1, 2, 3, 4]) await B.create({{parentId: other.id, title: "x", url: "https://later.example/" + n}})""")
        trip.wait_until_saved("later.example", 4)
        trip.tool("intake")
        trip.confirmed("sweep", where={"site": "many.example"}, action="drop")
        trip.export(pageOnly=True)
        trip.untick("creme")
        trip.browser.open(trip.page)
        assert "1,229 of 1,230 changes" in trip.text(), "the tick outlasts a reload"
        assert "1,199 links dropped" in (said := trip.apply_by_keyboard()) and not trip.has_button(), said
        trip.drag_back(DRAGGED)

    with started(home, source) as trip:
        for number in (1, 2):
            trip.drop(f"https://later.example/{number}")
            assert trip.apply(pageOnly=True)["changes"]["dropped"] == 1
            assert {url for url in trip.urls() if "many" in url} == {UNTICKED, DRAGGED}
        print(f"{source}: an untick by keyboard and a drag back outlast a restart and two exports")

        # The page's own copy serves where the receipt is deleted before the server has read it.
        trip.drop("https://later.example/3", "https://later.example/4")
        trip.confirmed("organize", changes=[{"ids": [trip.id_of("https://example.net/deep")], "title": "Ours"}])
        title = next(link["title"] for link in trip.links() if link["url"] == "https://example.net/deep")
        trip.export()
        trip.untick("later.example/3")
        trip.click()
        trip.browser.run(f"{API} await B.update((await B.search({{title: 'Ours'}}))[0].id, {{title: {title!r}}})")
        trip.drag_back("https://later.example/4")
        trip.browser.run(NO_HOLDING)
        trip.browser.run(f"{API} await B.create({{parentId: other.id, title: 'x', url: 'https://last.example/'}})")
        trip.wait_until_saved("last.example", 1)
        for _ in range(4):
            trip.tool("export_clean", source=source)
        wait_for("word of a newer plan", lambda: "A newer plan is waiting" in trip.text())
        trip.browser.run("document.getElementById('show-newer').click()")
        wait_for("the newer plan", lambda: "0 of 3 changes" in trip.text())
        assert "All is left as it is" in trip.click()
        assert trip.wait_until_clean()["leftByYou"]["count"] == 3

        trip.tool("intake")
        trip.drop("https://last.example/")
        trip.export()
        trip.browser.run(UNTICK_IN_ANOTHER_TAB)
        assert "Look again" in trip.click() and "https://last.example/" in trip.urls()
        trip.untick("last")
        trip.browser.run(f"{API} await B.remove((await B.search('last.example'))[0].id)")
        assert "Nothing could be done" in (said := trip.click()) and "No longer in the browser" in said, said
        print(f"{source}: a deleted receipt, a newer plan, and a click that can do nothing")


def chromium(home):
    with_sample(home)
    stands_after_a_restart(home, "chromium")


def firefox(home):
    places = home / ".mozilla/firefox/trip/places.sqlite"
    places.parent.mkdir(parents=True)
    shutil.copyfile(SAMPLES / "firefox/j61ny0v9.default-esr/places.sqlite", places)
    stands_after_a_restart(home, "firefox")


def sides(trip):
    """For each URL outside the holding folders: whether it is the account's, and its folder."""
    return trip.browser.run(f"""{API} const flat = (node, syncing, folder) => node.url ? [[node.url, [syncing, folder]]]
        : node.title == "{HOLDING}" ? [] : node.children.flatMap((child) => flat(child, syncing, node.title));
        return Object.fromEntries(roots.flatMap((root) => flat(root, root.syncing)))""")


def signed_in(home):
    urls = [f"https://account.example/{number}" for number in range(4)]
    (with_sample(home) / "AccountBookmarks").write_text(account_bookmarks(urls))
    with started(home, "chromium") as trip:
        trip.tool("intake")
        trip.export()
        start, before = trip.tree(), sides(trip)
        device = [url for url, (syncing, _) in before.items() if not syncing]
        assert device and before[urls[0]] == [True, "Other bookmarks"]
        changes = [{"ids": [trip.id_of(urls[1]), trip.id_of(device[1])], "toFolder": "Filed"}]
        batches = [trip.drop(urls[0], device[0]), trip.confirmed("organize", changes=changes)]
        trip.apply()
        after = sides(trip)
        assert [after.get(url) for url in (*urls[:2], *device[:2])] == [None, [True, "Filed"], None, [False, "Filed"]]
        trip.undo_and_apply(*batches)
        assert trip.tree() == start

        # With nothing left on the device, Chromium hides its folders.
        ids = [trip.id_of(url) for url in device]
        batches = [trip.confirmed("sweep", where={"ids": ids}, action="drop")]
        batches.append(trip.confirmed("organize", tidy=["empty-folders"]))
        trip.apply()
        trip.browser.run(NO_HOLDING)
        assert trip.browser.run(f"{API} return roots.every((root) => root.syncing)")
        wait_for("the browser saves", lambda: not trip.plan()["holdings"])
        trip.tool("undo", batchId=batches[0])
        assert "(this device)" in trip.apply()["warnings"][0]
        assert set(sides(trip)) == set(before)
        print("signed in: account and device stay apart, and what belongs in a hidden root comes back")


def new_account(home):
    profile = home / ".config/chromium/Default"
    profile.mkdir(parents=True)
    (profile / "AccountBookmarks").write_text(account_bookmarks([]))
    urls = ["https://a.example/x|y^z", "about:config", "about:reader?url=https%3A%2F%2Fa.example%2Fstory"]
    other = home / "firefox.html"
    other.write_text("<DL><DT><H3>Work</H3><DL>" + "".join(f'<DT><A HREF="{url}">t</A>' for url in urls) + "</DL></DL>")
    with started(home, "chromium") as trip:
        export = trip.apply(mergeFrom=[str(other)])
        assert list(sides(trip).values()) == [[True, "Work"]] * 2 and export["leftOut"] == 1
        assert trip.export(mergeFrom=[str(other)])["changes"]["added"] == 0
        trip.undo_and_apply(export["batchId"])
        assert sides(trip) == {}
        print("signed in: a merge into a new profile goes to the account, once, and is undone")


def older_page(home):
    """The page of the second release, from the project's history."""
    command = ["git", "-C", PROJECT, "archive", "b2faa0a:src/render/apply_page"]
    files = subprocess.run(command, capture_output=True, check=False)
    if files.returncode != 0:
        print("older page: skipped, since this is no full clone")
        return
    with_sample(home)
    with started(home, "chromium") as trip:
        trip.tool("intake")
        folder = trip.tool("export_clean", source="chromium")["applyPath"]
        subprocess.run(["tar", "-xC", folder], input=files.stdout, check=True)
        plan = Path(folder, "plan.json")
        older = json.loads((SAMPLES / "second-release/plan.json").read_text())
        plan.write_text(json.dumps(older | {"profile": json.loads(plan.read_text())["profile"]}))
        trip.page = trip.browser.load_extension(folder)
        assert "No link is deleted" in (said := trip.text()), said
        before = trip.tree()
        trip.drop("http://localhost:3000/")
        trip.tool("export_clean", source="chromium")
        assert "reload this page" in trip.click() and trip.tree() == before
        trip.browser.open(trip.page)
        trip.text()
        assert trip.click().startswith("Done")
        print("older page: it changes nothing and asks to be reloaded, and then the new one works")


if __name__ == "__main__":
    isolate()
    for story in (chromium, firefox, signed_in, new_account, older_page):
        if story.__name__ in (sys.argv[2:] or [story.__name__]):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                story(Path(scratch))
