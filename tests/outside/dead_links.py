"""Runs the very command that check_links prints, several times, with real lychee against a server of its own, and
takes the findings through the apply page and back. All of it is in a namespace with only loopback.

Usage: dead_links.py BINARY
"""

import os
import shutil
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from drivers import Chromium, isolate
from trip import API, SAMPLES, Trip

# lychee passes over example names, and we pass over local ones, so these are given to loopback.
SITE, NEW_SITE, CLOSED = "http://kilns.org", "http://glazes.org", "http://closed.kilns.org:81"
CODE_HOST, SHORTENER = "http://git.kilns.org", "http://bit.ly"
TOKEN = "x7Kp2Qm9Lz4Tb8Wd"
RUNS = 5
ANSWERS = {
    "/gone": (404, None),
    "/removed": (410, None),
    "/members": (403, None),
    "/old": (301, f"{NEW_SITE}/new/old"),
    "/for-now": (302, "/fine"),
    "/to-home": (301, "/"),
    "/to-offer": (301, "/lander"),
    "/me/notes": (404, None),
    "/behind-a-wall": (302, "/login"),
    "/login": (404, None),
}
# These stand between the two copies of /old, so that lychee would answer the second from its cache.
FILLERS = [f"{SITE}/fine/{number}" for number in range(30)]
EXPECTED = {
    "ok": [f"{SITE}/fine", f"{SITE}/a%7Cb?x=1&y=(2).", f"{SITE}/%C3%A9t%C3%A9", f"{SITE}/html-only", f"{NEW_SITE}/", *FILLERS],
    "moved": [f"{SITE}/old", f"{SITE}/old#part"],
    "dead": [f"{SITE}/gone", f"{SITE}/removed"],
    "unreachable": [f"{CLOSED}/"],
    "unsure": [f"{SITE}/members", f"{SITE}/for-now", f"{SITE}/to-home", f"{SITE}/to-offer", f"{CODE_HOST}/me/notes", f"{SITE}/behind-a-wall"],
}
NEVER_OPENED = [
    *(SITE + path for path in ("/logout", "/feed?token=1", "/abmelden/77", "/desinscription?id=7", "/?add-to-cart=12", "/trigger/lamp/with/key/abc")),
    *(f"{SITE}/{place}/{TOKEN}" for place in ("secret", "api/webhook", "login", "s", "anywhere")),
    f"{SHORTENER}/kiln",
    "http://127.0.0.1/admin",
]
requested = []


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        requested.append(f"http://{self.headers['Host']}{self.path}")
        code, location = ANSWERS.get(self.path, (200, None))
        if self.path == "/html-only" and "text/html" not in self.headers["Accept"]:
            code = 404
        self.send_response(code)
        if location:
            self.send_header("Location", location)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def serve(scratch):
    hosts = scratch / "hosts"
    hosts.write_text("127.0.0.1 localhost kilns.org glazes.org closed.kilns.org git.kilns.org bit.ly\n")
    subprocess.run(["mount", "--bind", hosts, "/etc/hosts"], check=True)
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", 80), Site).serve_forever, daemon=True).start()


def check(trip):
    listed = trip.tool("check_links", where={"folder": "Checked"})
    assert (listed["count"], listed["leftOut"]) == (sum(map(len, EXPECTED.values())), len(NEVER_OPENED)), listed
    # If lychee loaded these settings, it would check nothing.
    Path(listed["path"]).with_name("lychee.toml").write_text('exclude = [".*"]')
    requested.clear()
    run = subprocess.run(listed["command"], shell=True, env={"PATH": os.environ["PATH"]}, capture_output=True, check=False)
    assert run.returncode == 2, run
    assert f"{SITE}/fine" in requested and not set(NEVER_OPENED) & set(requested), requested
    read = trip.tool("check_links", report=listed["reportPath"])
    assert read["counts"] == {finding: len(urls) for finding, urls in EXPECTED.items()}, read
    for finding, expected in EXPECTED.items():
        links = trip.tool("browse", where={"checked": finding}, detail="full")["groups"][0]["links"]
        assert sorted(link["url"] for link in links) == sorted(expected), links


def go(trip):
    urls = [url for urls in EXPECTED.values() for url in urls] + NEVER_OPENED
    urls.sort(key=lambda url: url != f"{SITE}/old")
    trip.export()
    trip.browser.run(f"""{API} const parentId = (await B.create({{parentId: other.id, title: "Checked"}})).id;
        for (const url of {urls}) await B.create({{parentId, title: "checkable", url}})""")
    trip.wait_until_saved("checkable", len(urls))
    trip.tool("intake")
    start = trip.tree()

    for _ in range(RUNS):
        check(trip)

    repair = trip.confirmed("organize", changes=[{"repair": "redirect"}])
    drop = trip.confirmed("sweep", where={"checked": "dead"}, action="drop")
    trip.apply()
    assert {f"{NEW_SITE}/new/old", f"{NEW_SITE}/new/old#part"} <= trip.urls()
    assert not trip.urls() & {*EXPECTED["moved"], *EXPECTED["dead"]}
    trip.undo_and_apply(repair, drop)
    assert trip.tree() == start
    print("dead links: checked, repaired, dropped and undone")


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        serve(Path(scratch))
        home = Path(scratch, "it's [1] $HOME")
        profile = home / ".config/chromium/Default"
        profile.mkdir(parents=True)
        shutil.copyfile(SAMPLES / "chromium/Default/Bookmarks", profile / "Bookmarks")
        with Chromium.start(home, profile.parent) as browser:
            go(Trip(home, "chromium", browser))
