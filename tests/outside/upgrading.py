"""What the third release left behind, in real Chromium: its state, its holding folder and its open page.

Usage: upgrading.py BINARY
Needs Linux with chromium and iproute2.
"""

import shutil
import subprocess

from drivers import Chromium
from scenes import play, shape
from stdio import PROJECT
from trip import HOLDING, SAMPLES, Trip

SAMPLE = SAMPLES / "third-release"
FILES = {
    "Bookmarks": ".config/google-chrome/Default",
    "edge.json": ".config/microsoft-edge/Default",
    "brave.json": ".config/BraveSoftware/Brave-Browser/Default",
    "vivaldi.json": ".config/vivaldi/Default",
}
# tests/server/upgrades.rs says what each batch is. The merge of Brave was replaced, and is not among them.
BATCHES = ["b3-acca", "b4-1a5a", "b7-5bda", "b8-2bb7", "b9-7bf6", "b13-0be3", "b14-5a53", "b15-a1f6"]
START = "News[n1 n2 n3 n4] Work[w1 w2 w3] Trips[t1 Italy[rome]] Recipes[r1 r2] loose last"
END = "News[n1 n3 n4] Job[first w2 w3] Recipes[r2] last Filed[loose] Edge[e1 e2] Vivaldi[v1]"


def install(home):
    """Returns the folder of the sample's page, or None if the project's history lacks that page."""
    for name, profile in FILES.items():
        (home / profile).mkdir(parents=True)
        shutil.copyfile(SAMPLE / name, home / profile / "Bookmarks")
    state = home / ".bookmarks-lifecycle"
    shutil.copytree(SAMPLE / "clean", state / "clean")
    (state / "state.json").write_text((SAMPLE / "state.json").read_text().replace("/home/sample", str(home)))
    command = ["git", "-C", PROJECT, "archive", "573c7a3:src/render/apply_page"]
    files = subprocess.run(command, capture_output=True, check=False)
    if files.returncode != 0:
        print("the older page: skipped, since this is no full clone")
        return None
    page = state / "apply/chrome-default-c6a62f"
    page.mkdir(parents=True)
    subprocess.run(["tar", "-xC", page], input=files.stdout, check=True)
    shutil.copy(SAMPLE / "plan.json", page)
    return str(page)


def resume(home, with_the_older_page):
    page = install(home)
    with Chromium.start(home, home / ".config/google-chrome") as browser:
        trip = Trip(home, "chrome", browser)
        if page:
            trip.page = browser.load_extension(page)
            assert "changes to apply" in trip.text()
            with_the_older_page(trip)
        trip.export()
        if trip.has_button():
            assert (said := trip.click()).startswith("Done\n"), said
        assert not trip.wait_until_clean().get("warnings") and shape(trip) == END, shape(trip)
        trip.undo_and_apply(*BATCHES)
        assert shape(trip) == START, shape(trip)
        links, receipts = shape(trip, HOLDING).split("Dropped: receipts of Apply")
        assert "eceipt" not in links and "n2" not in links and "rome" not in links, links
        assert receipts.endswith("[]]"), receipts


def new_plan(home):
    def refuses_it(trip):
        before = trip.tree()
        trip.tool("export_clean", source="chrome")
        assert "Reload this page" in trip.click() and trip.tree() == before

    resume(home, refuses_it)
    print("upgrading: the older page refuses a new plan, and the new page applies and undoes the older batches")


def older_plan(home):
    def applies_it(trip):
        trip.tool("intake")
        assert (said := trip.click()).startswith("Done\n"), said
        trip.wait_until_clean()

    resume(home, applies_it)
    print("upgrading: a click on the older page and its own plan still counts")


if __name__ == "__main__":
    play(new_plan, older_plan)
