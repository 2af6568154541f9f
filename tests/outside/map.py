"""Opens the map in real Chromium, wide and narrow: no label covers another, a click lists a hub's
links, titles stay text, and no request is made.

Usage: map.py BINARY [FOLDER [BOOKMARKS_FILE...]]
With FOLDER it also saves pictures there, of the demo or of those files, and times the opening.
docs/map.png is demo-wide-light.png.
"""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from drivers import PIPES, Chromium, isolate, wait_for
from stdio import call

HOSTILE = "<img src=https://a.example/x onerror=alert(1)></script><!--"
OVERLAPS = """const boxes = [...document.querySelectorAll('.hub span')].map((it) => it.getBoundingClientRect());
    const cover = (a, b) => a != b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return [boxes.length, boxes.filter((a) => a.left < 0 || a.right > innerWidth || boxes.some((b) => cover(a, b))).length]"""
# A request that the page's policy blocks counts too.
WATCH = "window.blocked = []; addEventListener('securitypolicyviolation', (event) => blocked.push(event.blockedURI))"
SIZES = {"wide": (1280, 860), "narrow": (390, 800)}


def show(browser, path, size="wide", scheme="light"):
    width, height = SIZES[size]
    browser.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
    browser.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
    browser.run("window.isOld = true")
    browser.send("Page.navigate", url=Path(path).as_uri())
    return wait_for("the map", lambda: browser.run("return !window.isOld && document.readyState == 'complete' && summary.innerText"))


def click(browser, name):
    script = f"""const hub = [...document.querySelectorAll('.hub')].find((it) => it.innerText.toLowerCase() == {json.dumps(name)});
        hub.scrollIntoView(); const {{x, y, width, height}} = hub.getBoundingClientRect(); return [x + width / 2, y + height / 2]"""
    x, y = browser.run(script)
    for kind in ("mousePressed", "mouseReleased"):
        browser.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
    return browser.run("return [...document.querySelectorAll('#links li > :first-child')].map((it) => [it.textContent, it.href ?? null])")


def draw(home):
    return call(sys.argv[1], home, "generate_graph", {"format": "html"})["path"]


def draw_the_demo(home):
    """The demo's files last only as long as its server."""
    request = {"name": "generate_graph", "arguments": {"format": "html"}}
    with subprocess.Popen([sys.argv[1], "--demo"], env={"HOME": home}, text=True, **PIPES) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": request}), file=server.stdin, flush=True)
        reply = json.loads(server.stdout.readline())["result"]["content"][0]["text"]
        return shutil.copy(json.loads(reply)["path"], home)


def check(browser, home):
    assert "no links yet" in show(browser, draw(home))
    links = [(f"Kiln {HOSTILE}", "https://b.example/1"), ("Kiln tool", "javascript:alert(1)")]
    links += [(f"{word} {n}", f"https://s{n}.example/p") for n in range(5) for word in ("Soup", "Tides", "Chess")]
    links = [{"title": title, "url": f"{url}?{n}"} for n, (title, url) in enumerate(links)]
    (home / "links.json").write_text(json.dumps(links))
    call(sys.argv[1], home, "intake", {"path": str(home / "links.json")})
    show(browser, draw(home))
    assert click(browser, "kiln") == [[f"Kiln {HOSTILE}", "https://b.example/1?0"], ["Kiln tool", None]]
    assert browser.run("return [blocked, performance.getEntriesByType('resource'), document.images.length]") == [[], [], 0]
    browser.press("Escape")
    assert browser.run("return panel.hidden && document.activeElement.innerText") == "Kiln"


def look(browser, name, path):
    for size, scheme in [("wide", "light"), ("wide", "dark"), ("narrow", "light")]:
        show(browser, path, size, scheme)
        hubs, covered = browser.run(OVERLAPS)
        assert 0 < hubs <= 80 and covered == 0, (name, size, hubs, covered)
        if sys.argv[2:]:
            print(name, size, hubs, "hubs, open in", browser.run("return Math.round(performance.getEntriesByType('navigation')[0].loadEventEnd)"), "ms")
            if scheme == "dark":
                click(browser, browser.run("return document.querySelector('.hub').innerText.toLowerCase()"))
                browser.run("await new Promise((resume) => setTimeout(resume, 300))")
            picture = browser.send("Page.captureScreenshot", captureBeyondViewport=size == "narrow")["data"]
            Path(sys.argv[2], f"{name}-{size}-{scheme}.png").write_bytes(base64.b64decode(picture))


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, Chromium.start(scratch, f"{scratch}/browser") as browser:
        target = browser.send("Target.createTarget", url="about:blank")["targetId"]
        browser.session = {"sessionId": browser.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        browser.send("Page.enable")
        browser.send("Page.addScriptToEvaluateOnNewDocument", source=WATCH)
        check(browser, Path(scratch))
        if not sys.argv[3:]:
            look(browser, "demo", draw_the_demo(scratch))
        for file in map(Path, sys.argv[3:]):
            home = Path(scratch, file.name)
            home.mkdir()
            call(sys.argv[1], home, "intake", {"path": str(file.resolve())})
            look(browser, file.stem, draw(home))
    print("map: opened, clicked, and no request made")
