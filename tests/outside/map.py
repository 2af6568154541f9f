"""Uses the map in real Chromium and Firefox, by keyboard: finds a link by typing, compares two years, pages through a
list, goes back, and reads a map of five links. In Chromium it also checks that no label covers another or is
hard to read, wide and at 320 pixels, and that no request is made.

Usage: map.py BINARY [FOLDER [BOOKMARKS_FILE...]]
With FOLDER it also saves pictures there, of the demo or of those files, and times the opening and a key.
docs/map.png is demo-wide-light.png.
"""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from drivers import PIPES, Chromium, Firefox, isolate, wait_for
from stdio import call

HOSTILE = "<img src=https://a.example/x onerror=alert(1)></script><!--"
OVERLAPS = """const boxes = [...document.querySelectorAll('.label')].map((it) => it.getBoundingClientRect());
    const cover = (a, b) => a != b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return [boxes.length, boxes.filter((a) => a.left < 0 || a.right > innerWidth || boxes.some((b) => cover(a, b))).length,
        document.documentElement.scrollWidth > innerWidth]"""
LEAST_CONTRAST = """const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, it, at) => sum + it * [0.2126, 0.7152, 0.0722][at], 0.05);
    const page = light(getComputedStyle(document.body).backgroundColor);
    const opacity = (it) => (it ? getComputedStyle(it).opacity * opacity(it.parentElement) : 1);
    return Math.min(...[...document.querySelectorAll('.hub[aria-pressed=false] .label > *')].map((it) => {
        const ink = light(getComputedStyle(it).color);
        return opacity(it) * Math.max(ink / page, page / ink);
    }))"""
CLOUDS = """return [...document.querySelectorAll('.hub')].map((it) =>
    [it.querySelector('span').textContent, it.querySelector('small').textContent, it.style.left, it.style.top])"""
ROWS = "return [...document.querySelectorAll('#links li')].map((it) => [it.children[0].textContent, it.children[0].href ?? null, it.children[1].textContent])"
TIME_A_KEY = """const box = document.getElementById('search'), start = performance.now();
    box.value += %s; box.dispatchEvent(new Event('input'));
    await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume))); return Math.round(performance.now() - start)"""
# A request that the page's policy blocks counts too.
WATCH = "window.blocked = []; addEventListener('securitypolicyviolation', (event) => blocked.push(event.blockedURI))"
SIZES = {"wide": (1280, 860), "narrow": (320, 700)}


def show(browser, path, size="wide", scheme="light"):
    if isinstance(browser, Firefox):
        browser.open(Path(path).as_uri())
        return
    width, height = SIZES[size]
    browser.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
    browser.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
    for url in ["about:blank", Path(path).as_uri()]:
        browser.run("window.isOld = true")
        browser.send("Page.navigate", url=url)
        wait_for("the page", lambda: browser.run("return !window.isOld && document.readyState == 'complete'"))


def text_of(browser, name):
    return browser.run(f"return document.getElementById('{name}').textContent")


def focused(browser):
    return browser.run("return document.activeElement.id || document.activeElement.textContent")


def tab_to(browser, start):
    """Presses Tab until the focus is on something whose text starts like this, and then presses Enter."""
    for _ in range(150):
        browser.press("Tab")
        if browser.run("return document.activeElement.textContent").startswith(start):
            browser.press("Enter")
            return
    raise AssertionError(f"Tab never reaches {start}")


def draw(home, links, **arguments):
    home.mkdir()
    (home / "links.json").write_text(json.dumps(links))
    call(sys.argv[1], home, "intake", {"path": str(home / "links.json")})
    return call(sys.argv[1], home, "generate_graph", {"format": "html", **arguments})["path"]


def draw_the_demo(home):
    """The demo's files last only as long as its server."""
    request = {"name": "generate_graph", "arguments": {"format": "html"}}
    with subprocess.Popen([sys.argv[1], "--demo"], env={"HOME": home}, text=True, **PIPES) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": request}), file=server.stdin, flush=True)
        reply = json.loads(server.stdout.readline())["result"]["content"][0]["text"]
        return shutil.copy(json.loads(reply)["path"], home)


def two_years():
    """Soup in 2019, chess in 2023, tides in both, and two links under no subject."""
    titles = [(f"Soup {n}", 2019) for n in range(130)] + [(f"Chess {n}", 2023) for n in range(12)]
    titles += [(f"Tides {n}", 2019 + 4 * (n % 2)) for n in range(10)] + [(f"L’été crème {HOSTILE}", 2019)]
    links = [{"title": title, "url": f"https://s{n}.example/p", "date_added": f"{year}-06-15T12:00:00Z"} for n, (title, year) in enumerate(titles)]
    return [*links, {"title": "Bookmarklet", "url": "javascript:alert(1)"}]


def find_by_typing(browser):
    browser.press("/", *"l'ete creme")
    assert browser.run(ROWS) == [[f"L’été crème {HOSTILE}", "https://s152.example/p", "s152.example · 2019-06-15"]]
    browser.press("Escape", *"bookmarklet")
    assert [row[:2] for row in browser.run(ROWS)] == [["Bookmarklet", None]]
    browser.press("Escape", *"chess 11")
    assert [cloud[:2] for cloud in browser.run(CLOUDS)] == [["Soup", "0"], ["Chess", "1"], ["Tides", "0"]]
    browser.press("Escape")


def compare_years(browser):
    places = [cloud[2:] for cloud in browser.run(CLOUDS)]
    for year, counts, ranked in [("2019", ["130", "0", "5"], "All links136Soup130Tides5No subject1"), ("2023", ["0", "12", "5"], "All links17Chess12Tides5")]:
        tab_to(browser, year)
        clouds = browser.run(CLOUDS)
        assert ([cloud[1] for cloud in clouds], text_of(browser, "ranks")) == (counts, ranked), clouds
        assert [cloud[2:] for cloud in clouds] == places
    browser.press("Enter")
    assert text_of(browser, "summary").startswith("154 links.")


def page_through_a_list(browser):
    tab_to(browser, "Soup")
    assert (focused(browser), len(browser.run(ROWS))) == ("name", 100)
    browser.run("document.getElementById('more').focus()")
    browser.press("Enter")
    assert focused(browser) == browser.run(ROWS)[100][0]
    is_in_view = "const {top, bottom} = document.getElementById('%s').getBoundingClientRect(); return top >= 0 && bottom <= innerHeight"
    assert browser.run(is_in_view % "name") and browser.run(is_in_view % "close")
    browser.run("history.back()")
    wait_for("the list to close", lambda: browser.run("return document.getElementById('panel').hidden"))
    assert focused(browser) == "Soup130"


def use(browser, large, small):
    show(browser, large)
    find_by_typing(browser)
    compare_years(browser)
    page_through_a_list(browser)
    assert browser.run("return [performance.getEntriesByType('resource'), document.images.length]") == [[], 0]
    if isinstance(browser, Chromium):
        assert browser.run("return blocked") == []

    show(browser, small)
    assert text_of(browser, "filter") == ": words “chess”"
    assert len(browser.run(ROWS)) == 5 and browser.run("return document.getElementById('map').hidden")
    browser.press("/", *"chess 3 s133")
    assert [row[0] for row in browser.run(ROWS)] == ["Chess 3"]


def look(browser, name, path):
    def picture(view, **options):
        if sys.argv[2:]:
            data = browser.send("Page.captureScreenshot", **options)["data"]
            Path(sys.argv[2], f"{name}-{view}.png").write_bytes(base64.b64decode(data))

    for size, scheme in [("wide", "light"), ("wide", "dark"), ("narrow", "light")]:
        show(browser, path, size, scheme)
        opened = browser.run("return Math.round(performance.getEntriesByType('navigation')[0].loadEventEnd)")
        subjects, covered, scrolls_sideways = browser.run(OVERLAPS)
        assert subjects > 1 and covered == 0 and not scrolls_sideways, (name, size, subjects, covered, scrolls_sideways)
        if size == "narrow":
            bottoms = browser.run("return [...document.querySelectorAll('.hub')].map((it) => Math.round(it.getBoundingClientRect().bottom / 4))")
            assert all(above <= below + 1 for above, below in pairwise(bottoms)), "the largest come first"
        picture(f"{size}-{scheme}", captureBeyondViewport=size == "narrow")
        browser.run("document.querySelector('.hub').click()")
        assert browser.run(LEAST_CONTRAST) >= 4.5
        picture(f"{size}-{scheme}-list")
        keys = [browser.run(TIME_A_KEY % json.dumps(key)) for key in "the"]
        picture(f"{size}-{scheme}-search")
        if sys.argv[2:]:
            print(f"{name}, {size}: {subjects} subjects, open in {opened} ms, a key in {max(keys)} ms at most")


def main(scratch):
    large = draw(scratch / "large", two_years())
    small = draw(scratch / "small", two_years()[128:135], where={"words": "chess"})
    with Chromium.start(scratch, f"{scratch}/browser") as browser:
        target = browser.send("Target.createTarget", url="about:blank")["targetId"]
        browser.session = {"sessionId": browser.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        browser.send("Page.enable")
        browser.send("Page.addScriptToEvaluateOnNewDocument", source=WATCH)
        use(browser, large, small)
        if not sys.argv[3:]:
            look(browser, "demo", draw_the_demo(scratch))
        for file in map(Path, sys.argv[3:]):
            home = scratch / file.name
            home.mkdir()
            call(sys.argv[1], home, "intake", {"path": str(file.resolve())})
            look(browser, file.stem, call(sys.argv[1], home, "generate_graph", {"format": "html"})["path"])
    (scratch / "firefox").mkdir()
    with Firefox.start(scratch, scratch / "firefox") as browser:
        use(browser, large, small)
    print("map: searched, compared and listed in Chromium and Firefox, and no request made")


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(Path(folder))
