"""Pictures of the apply page, from made-up bookmarks: empty, typical, narrow, done, and with 10,000
changes. It also times that last one.

Usage: screenshots.py BINARY FOLDER
docs/apply-page.png is typical-light.png.
"""

import base64
import json
import sys
import tempfile
import time
from pathlib import Path

from drivers import Chromium, isolate
from trip import Trip

FRAME = "await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)))"
TYPING = f"""const search = document.getElementById("search"), times = [];
    for (const letter of "article 24 list 7") {{
      const started = performance.now();
      search.value += letter;
      search.dispatchEvent(new Event("input"));
      {FRAME};
      times.push(Math.round(performance.now() - started));
    }}
    return times"""
FOLDERS = {
    "Flat hunting": {
        "flats.example": ["Two rooms near the canal", "Studio by the station", "Top floor, view of the park"]
    },
    "Old job": {"intranet.example.com": ["Billing roadmap", "Release checklist"]},
    "أخبار": {"akhbar.example": ["كيف تتعلم Rust في 30 يومًا؟ " * 6, "   "]},
    "Unsorted": {"recipes.example": ["Weeknight ramen", "Sourdough, step by step"], "rail.example": ["Kyoto by train"]},
}


def write_profile(profile):
    def node(name, **rest):
        node.count = getattr(node, "count", 10) + 1
        return {
            "id": str(node.count),
            "name": name,
            "date_added": f"{13_200_000_000 + node.count * 9999}000000",
            **rest,
        }

    def link(title, url):
        return node(title, type="url", url=url)

    def folder(name, children):
        return node(name, type="folder", children=children)

    folders = [
        folder(name, [link(title, f"https://{host}/{len(title)}") for host in sites for title in sites[host]])
        for name, sites in FOLDERS.items()
    ]
    parts = [[link(f"Saved article {n}", f"https://news.example/{part}/{n}") for n in range(250)] for part in range(40)]
    folders.append(folder("Archive", [folder(f"Reading list {part + 1}", links) for part, links in enumerate(parts)]))
    roots = {"bookmark_bar": folder("Bookmarks bar", []), "other": folder("Other bookmarks", folders)}
    profile.mkdir(parents=True)
    (profile / "Bookmarks").write_text(json.dumps({"version": 1, "roots": {**roots, "synced": folder("Mobile", [])}}))


def shoot(browser, name, scheme="light", height=900, width=960):
    browser.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
    browser.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
    browser.send("Page.bringToFront")
    Path(sys.argv[2], f"{name}-{scheme}.png").write_bytes(
        base64.b64decode(browser.send("Page.captureScreenshot")["data"])
    )


def time_to_open(trip):
    """From before the tab is made to the first frame with the list."""
    started = time.monotonic()
    trip.browser.open(trip.page)
    trip.browser.run(f"while (document.getElementById('bar')?.hidden ?? true) {FRAME}; {FRAME}")
    return round((time.monotonic() - started) * 1000)


isolate()
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
    write_profile(Path(scratch, ".config/chromium/Default"))
    with Chromium.start(scratch, Path(scratch, ".config/chromium")) as browser:
        trip = Trip(Path(scratch), "chromium", browser)
        trip.tool("intake")
        trip.export()
        shoot(browser, "empty", height=320)
        for name in ("Flat hunting", "Old job"):
            trip.confirmed("sweep", where={"folder": name}, action="drop")
        changes = [{"toFolder": "Recipes"}]
        trip.confirmed("organize", where={"site": "recipes.example"}, changes=changes)
        trip.confirmed("organize", where={"site": "rail.example"}, changes=[{"title": "Japan: Kyoto by train"}])
        trip.export()
        trip.untick("checklist")
        browser.open(trip.page)
        trip.text()
        shoot(browser, "typical", height=1040)
        trip.confirmed("sweep", where={"folder": "أخبار"}, action="drop")
        trip.export()
        browser.press("/", "ArrowDown", *["ArrowDown"] * 8, "ArrowRight")
        shoot(browser, "scripts", "dark", height=1300)
        shoot(browser, "narrow", height=1300, width=380)
        trip.browser.run(
            "await chrome.bookmarks.update((await chrome.bookmarks.search('Studio'))[0].id, {title: 'Ours'})"
        )
        trip.click()
        shoot(browser, "done", height=1000)
        trip.confirmed("sweep", where={"folder": "Archive"}, action="drop")
        trip.export()
        shoot(browser, "large", "dark", height=700)
        print("Opened in ms:", sorted(time_to_open(trip) for _ in range(5)))
        print("Each key in ms:", browser.run(TYPING))
        started = time.monotonic()
        print(trip.click().split("\n\n")[1], f"That took {time.monotonic() - started:.0f} s.")
