"""Follows docs/tutorial.md in real Chromium. It runs the page's own commands, in their order, and clicks Apply where
the page says to. The browser must end with the tree that it began with.

Usage: tutorial.py BINARY [FOLDER]
With FOLDER it also saves the tutorial's pictures there.
"""

import base64
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from drivers import Chromium, isolate, wait_for

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"
TREE = "return (await chrome.bookmarks.getTree())[0].children.find((it) => it.id == '1').children.map((it) => [it.id, it.title, it.children?.map((link) => link.id)])"
TOOLBAR = "document.querySelector('extensions-manager').shadowRoot.querySelector('extensions-toolbar').shadowRoot"


def picture(browser, name, height):
    if sys.argv[2:]:
        browser.send("Emulation.setDeviceMetricsOverride", width=1000, height=height, deviceScaleFactor=1, mobile=False)
        browser.send("Page.bringToFront")
        browser.run("await new Promise((resume) => setTimeout(resume, 1000))")
        Path(sys.argv[2], f"{name}.png").write_bytes(base64.b64decode(browser.send("Page.captureScreenshot")["data"]))


def point_at(browser, control, name, height):
    style = f"{TOOLBAR}.getElementById('{control}').style.cssText"
    browser.run(f"{style} = 'outline: 3px solid #d93025; outline-offset: 5px; border-radius: 16px'")
    picture(browser, name, height)
    browser.run(f"{style} = ''")


def load(browser, folder):
    browser.open("chrome://extensions", "developerPrivate")
    wait_for("the switch", lambda: browser.run(f"try {{ return !!{TOOLBAR}.getElementById('devMode') }} catch {{ return false }}"))
    point_at(browser, "devMode", "developer-mode", 140)
    browser.run(f"{TOOLBAR}.getElementById('devMode').click()")
    extensions = browser.target
    page = browser.load_extension(folder)
    browser.attach(extensions, "developerPrivate")
    point_at(browser, "loadUnpacked", "load-unpacked", 440)
    return page


def click_apply(browser, page, name=None):
    browser.open(page)
    wait_for("the list", lambda: browser.run("return document.getElementById('bar')?.hidden === false"))
    if name:
        picture(browser, name, 780)
    browser.run("document.getElementById('apply').click()")


def main(home):
    commands = iter(re.findall(r"^bookmarks-lifecycle (.*)$", PAGE.read_text(), re.MULTILINE))

    def run_next(**placeholders):
        line = next(commands).replace("chrome:Default", "chromium:Default")
        for name, value in placeholders.items():
            line = line.replace(name, value)
        output = subprocess.run([sys.argv[1], *shlex.split(line)], env={"HOME": home}, check=True, capture_output=True, text=True).stdout
        return json.loads(output) if line.startswith("--call") else output

    with Chromium.start(home, Path(home, ".config/chromium")) as browser:
        browser.open("chrome://bookmarks")
        browser.run("""const {id} = await chrome.bookmarks.create({parentId: '1', title: 'Practice'});
            await chrome.bookmarks.create({parentId: id, title: 'Weeknight ramen', url: 'https://recipes.example/ramen'});
            await chrome.bookmarks.create({parentId: id, title: 'Kyoto by train', url: 'https://rail.example/kyoto'});
            await chrome.bookmarks.create({parentId: '1', title: 'Mail', url: 'https://mail.example/'})""")
        before = browser.run(TREE)
        wait_for("the browser to save", Path(home, ".config/chromium/Default/Bookmarks").exists)
        assert "chromium:Default has 3 bookmarks" in run_next()
        assert run_next()["added"] == 3
        batch = run_next(TOKEN=run_next()["token"])["batchId"]
        page = load(browser, run_next()["applyPath"])
        click_apply(browser, page, "first-apply")
        assert run_next()["clean"]
        assert browser.run(TREE) == before[1:]
        assert run_next(BATCH=batch)["count"] == 2
        run_next()
        click_apply(browser, page)
        wait_for("the old tree", lambda: browser.run(TREE) == before)
        assert run_next()["clean"]
        assert next(commands, None) is None
    print("tutorial: its commands drop, apply and undo in Chromium")


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(folder)
