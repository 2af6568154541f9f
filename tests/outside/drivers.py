"""Real Chromium and Firefox, driven in a network namespace that has only loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

# Each key's number in Chromium, and its character in Firefox.
KEYS = {"Enter": (13, "\ue006"), "Escape": (27, "\ue00c"), "ArrowRight": (39, "\ue014"), "ArrowDown": (40, "\ue015")}
KEYS["Tab"] = (9, "\ue004")
SHIFT = (8, "\ue008")  # Its bit among Chromium's modifiers, and its character in Firefox.
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def isolate():
    """Starts this script again in a namespace of its own. Call it before any browser."""
    if "BOOKMARKS_ISOLATED" not in os.environ:
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        command = ["unshare", "--net", "--mount", *as_root, sys.executable, *sys.argv]
        os.execvpe("unshare", command, os.environ | {"BOOKMARKS_ISOLATED": "1"})
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the namespace must have only loopback"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def wait_for(what, attempt):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        if result := attempt():
            return result
        time.sleep(0.1)
    raise TimeoutError(what)


@contextmanager
def running(command, home, **options):
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], **options.pop("env", {})}
    process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def read_until(stream, end):
    return b"".join(iter(lambda: stream.read(1) or end, end))


class Chromium:
    """Its debugging protocol, over the pipes of --remote-debugging-pipe."""

    def __init__(self, process):
        self.process, self.number, self.session, self.target = process, 0, {}, None

    @staticmethod
    @contextmanager
    def start(home, user_data, display=None, profile="Default"):
        flags = ["--no-first-run", "--disable-gpu", "--disable-background-networking", "--password-store=basic"]
        flags += ["--remote-debugging-pipe", "--enable-unsafe-extension-debugging", f"--user-data-dir={user_data}"]
        flags += ["--disable-sync", "--disable-popup-blocking", f"--profile-directory={profile}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        flags += [] if display else ["--headless"]
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *flags]
        with running(command, home, env=display or {}, **PIPES) as process:
            browser = Chromium(process)
            yield browser
            # A signal would lose what it has not saved yet.
            browser.session = {}
            browser.send("Browser.close")
            process.wait()

    def send(self, method, **params):
        self.number += 1
        session = {} if method.startswith(("Target.", "Extensions.")) else self.session
        message = {"id": self.number, "method": method, "params": params, **session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            reply = json.loads(read_until(self.process.stdout, b"\0"))
            if reply.get("id") == self.number:
                assert "error" not in reply, reply
                return reply["result"]

    def attach(self, target, api="bookmarks"):
        self.target = target
        self.session = {"sessionId": self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        wait_for(f"the {api} API", lambda: self.run(f"return !!globalThis.chrome?.{api}"))

    def open(self, url, api="bookmarks"):
        """In a new tab, which takes the place of the last. Returns once the page has that part of `chrome`."""
        if self.target:
            self.send("Target.closeTarget", targetId=self.target)
        self.attach(self.send("Target.createTarget", url=url)["targetId"], api)

    def load_extension(self, folder):
        """Returns the address of the page that the extension opens by itself."""
        url = f"chrome-extension://{self.send('Extensions.loadUnpacked', path=folder)['id']}/apply.html"
        tabs = wait_for(
            url, lambda: [tab for tab in self.send("Target.getTargets")["targetInfos"] if tab["url"] == url]
        )
        self.attach(tabs[0]["targetId"])
        return url

    def run(self, body):
        expression = f"(async () => {{ {body} }})()"
        reply = self.send("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def press(self, *keys, shift=False):
        for key in keys:
            code, text = (KEYS[key][0], "\r" * (key == "Enter")) if key in KEYS else (0, key)
            event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": SHIFT[0] if shift else 0}
            self.send("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.send("Input.dispatchKeyEvent", type="keyUp", **event)


class Firefox:
    """Its remote protocol, Marionette."""

    def __init__(self):
        def connect():
            connection = socket.socket()
            return connection if connection.connect_ex(("127.0.0.1", 2828)) == 0 else connection.close()

        self.stream = wait_for("Marionette", connect).makefile("rwb")
        self.receive()
        self.send("WebDriver:NewSession")
        self.send("WebDriver:SetTimeouts", script=120_000)

    @staticmethod
    @contextmanager
    def start(home, profile):
        command = ["firefox-esr", "--headless", "--marionette", "--remote-allow-system-access", "--profile", profile]
        with running(command, home, stdout=subprocess.DEVNULL) as process:
            browser = Firefox()
            yield browser
            browser.send("Marionette:Quit")
            process.wait()

    def receive(self):
        return json.loads(self.stream.read(int(read_until(self.stream, b":"))))

    def send(self, command, **params):
        message = json.dumps([0, 1, command, params]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def open(self, url):
        """In a new tab, which takes the place of the last."""
        tab = self.send("WebDriver:NewWindow", type="tab")["handle"]
        self.send("WebDriver:CloseWindow")
        self.send("WebDriver:SwitchToWindow", handle=tab)
        self.send("WebDriver:Navigate", url=url)

    def load_extension(self, folder):
        """Returns the address of the page that the extension opens by itself."""
        self.send("Addon:Install", path=folder, temporary=True)

        def find_page():
            for handle in self.send("WebDriver:GetWindowHandles"):
                self.send("WebDriver:SwitchToWindow", handle=handle)
                if (url := self.send("WebDriver:GetCurrentURL")["value"]).endswith("/apply.html"):
                    return url
            return None

        return wait_for("the page", find_page)

    def run(self, body, *arguments):
        script = f"return (async () => {{ {body} }})()"
        return self.send("WebDriver:ExecuteScript", script=script, args=arguments)["value"]

    def run_privileged(self, body, *arguments):
        """As Firefox's own code, which can reach tags, keywords and imports."""
        self.send("Marionette:SetContext", value="chrome")
        result = self.run(body, *arguments)
        self.send("Marionette:SetContext", value="content")
        return result

    def press(self, *keys, shift=False):
        values = [KEYS[key][1] if key in KEYS else key for key in keys]
        actions = [{"type": kind, "value": value} for value in values for kind in ("keyDown", "keyUp")]
        if shift:
            actions = [{"type": "keyDown", "value": SHIFT[1]}, *actions, {"type": "keyUp", "value": SHIFT[1]}]
        self.send("WebDriver:PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])
