"""Registers the server with three real hosts, as docs/clients.md says to: hosts.py BINARY NODE_MODULES"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from drivers import PIPES, isolate, running

BINARY, MODULES = sys.argv[1], Path(sys.argv[2])
SAMPLES = Path(__file__).resolve().parent.parent / "samples"


def output(home, program, *arguments):
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    options = {"env": environment, "cwd": home, "stdin": subprocess.DEVNULL, "capture_output": True}
    done = subprocess.run([program, *arguments], **options, timeout=180, check=False)
    return (done.stdout + done.stderr).decode()


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


# These two exit with 0 for a broken server, so their words are what counts.
def gemini(home):
    program = MODULES / ".bin/gemini"
    output(home, program, "mcp", "add", "-s", "user", "bookmarks", BINARY)
    assert "Disabled" in (said := output(home, program, "mcp", "list")), said
    write_json(home / ".gemini/trustedFolders.json", {str(home): "TRUST_FOLDER"})
    assert "- Connected" in (said := output(home, program, "mcp", "list")), said


def opencode(home):
    write_json(home / ".config/opencode/opencode.json", {"mcp": {"bookmarks": {"type": "local", "command": [BINARY]}}})
    program = min(MODULES.glob("opencode-linux-*/bin/opencode"), key=lambda path: len(str(path)))
    assert "connected" in (said := output(home, program, "mcp", "list")) and "failed" not in said, said


def codex(home):
    program = MODULES / ".bin/codex"
    shutil.copytree(SAMPLES / "chromium", home / ".config/chromium")
    output(home, program, "mcp", "add", "bookmarks", "--", BINARY)
    with running([program, "app-server"], home, cwd=home, text=True, **PIPES) as host:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=host.stdin, flush=True)
            reply = next(message for message in map(json.loads, host.stdout) if message.get("id") == method)
            assert "result" in reply, reply
            return reply["result"]

        ask("initialize", clientInfo={"name": "hosts", "version": "0"})
        print(json.dumps({"method": "initialized"}), file=host.stdin, flush=True)
        assert len(ask("mcpServerStatus/list")["data"][0]["tools"]) == 24
        thread = ask("thread/start")["thread"]["id"]

        def call(tool, **arguments):
            result = ask("mcpServer/tool/call", threadId=thread, server="bookmarks", tool=tool, arguments=arguments)
            return json.loads(result["content"][0]["text"])

        assert call("intake")["added"] > 0
        batch = call("decide", ids=[call("today")["items"][0]["id"]], action="keep")["batchId"]
        assert call("stats")["counts"]["kept"] == 1
        assert call("undo", batchId=batch)["count"] == 1


if __name__ == "__main__":
    isolate()
    for check in (gemini, opencode, codex):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            check(Path(scratch))
        print(f"{check.__name__}: connected", flush=True)
