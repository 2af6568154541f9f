"""A person works in two Chromium profiles that have the same links, and then deletes one.

Usage: two_profiles.py BINARY
Needs Linux with chromium and iproute2.
"""

import shutil
from contextlib import contextmanager

from drivers import Chromium
from scenes import drop, ids, plant, play, shape
from trip import Trip

HOME, WORK = "Default", "Profile 1"
TREE = "a b c Bank[k] Docs[d1 d2]"


@contextmanager
def opened(home, profile):
    """Chromium with that profile, and with that profile's page."""
    with Chromium.start(home, home / ".config/chromium", profile=profile) as browser:
        trip = Trip(home, f"chromium:{profile}", browser)
        trip.export()
        yield trip


def edit(trip, **change):
    return trip.confirmed("organize", where={"source": trip.source}, changes=[change])


def two_profiles(home):
    for profile, own in ((HOME, "home"), (WORK, "job")):
        (home / ".config/chromium" / profile).mkdir(parents=True)
        with opened(home, profile) as trip:
            plant(trip, f"{TREE} {own}")
    with opened(home, HOME) as trip:
        renamed = edit(trip, fromFolder="Docs", renameTo="Letters")
        trip.apply()
        assert shape(trip) == "a b c Bank[k] Letters[d1 d2] home"
        tree = trip.tree()
        # With no edit that stands, nothing but the evidence keeps this profile from inheriting.
        trip.tool("undo", batchId=renamed)
        trip.apply()
        assert trip.tree() != tree
        tree = trip.tree()
    with opened(home, WORK) as trip:
        edit(trip, fromFolder="Bank", protect=True)
        drop(trip, "job")
        edit(trip, ids=ids(trip, "a"), toFolder="Clients")
        trip.apply()
        assert shape(trip) == "b c Bank[k] Docs[d1 d2] Clients[a]"
        edit(trip, fromFolder="Docs", renameTo="Reports")
        edit(trip, ids=ids(trip, "b"), title="For work")

    shutil.rmtree(home / ".config/chromium" / WORK)
    with opened(home, HOME) as trip:
        intake = trip.tool("intake")
        assert "inherits" not in str(intake["warnings"]) and "mayReplace" not in intake, intake
        assert trip.export()["nextStep"]["code"] == "nothing-to-remove"
        assert "Nothing to apply" in trip.text() and trip.tree() == tree
        edit(trip, ids=ids(trip, "k"), title="Mine")
        trip.apply()
        assert shape(trip) == "a b c Bank[Mine] Docs[d1 d2] home"
    print("chromium: deleting one of two profiles leaves the other as it was")


if __name__ == "__main__":
    play(two_profiles)
