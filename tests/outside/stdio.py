"""The server in a scratch home, for the checks in this folder."""

import json
import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
NOW = "2026-12-28T09:00:00Z"


def call(binary, home, tool, arguments, *flags, now=NOW):
    """Runs one tool with --call, and returns its payload."""
    result = subprocess.run(
        [binary, *flags, "--call", tool, json.dumps(arguments)],
        env={"HOME": str(home), "BOOKMARKS_LIFECYCLE_NOW": now},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout) if result.stdout.startswith("{") else result.stdout
