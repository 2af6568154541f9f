"""Validates every golden response against the official schema of its revision.

Usage: schemas.py FOLDER_OF_SCHEMAS
"""

import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator, validators

from stdio import PROJECT

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
RESULTS = {
    "initialize": "InitializeResult",
    "server/discover": "DiscoverResult",
    "ping": "EmptyResult",
    "tools/list": "ListToolsResult",
    "tools/call": "CallToolResult",
    "prompts/list": "ListPromptsResult",
    "prompts/get": "GetPromptResult",
}


@cache
def validator(revision, name):
    schema = json.loads((Path(sys.argv[1]) / f"{revision}.json").read_text())
    section = "$defs" if "$defs" in schema else "definitions"
    return validators.validator_for(schema)({**schema, "$ref": f"#/{section}/{name}"})


def messages(path):
    for line in path.read_text(encoding="utf-8").split("\n"):
        try:
            parsed = json.loads(line.lstrip("\ufeff"))
        except ValueError:
            continue
        batch = parsed if isinstance(parsed, list) else [parsed]
        yield from (message for message in batch if isinstance(message, dict))


def check_step(responses, checked):
    asked = responses.with_name(responses.name.replace("responses", "requests"))
    requests = {request["id"]: request for request in messages(asked) if "id" in request}
    agreed = "2024-11-05"
    for response in messages(responses):
        request = requests.get(response.get("id"), {})
        params = request.get("params") or {}
        if request.get("method") == "initialize" and "result" in response:
            agreed = response["result"]["protocolVersion"]
        revision = params.get("_meta", {}).get(VERSION_KEY, agreed)
        if "method" in response or response.get("error", {}).get("code") == -32022:
            revision = "2026-07-28"
        if "id" in response and response["id"] is None:
            # JSON-RPC asks for a null id here, which these revisions' schemas have no form for.
            assert revision < "2025-11-25" and "error" in response
            response = {**response, "id": 0}
        validator(revision, "JSONRPCMessage").validate(response)
        if "method" in response:
            validator(revision, "ServerNotification").validate(response)
        if "result" in response:
            validator(revision, RESULTS[request["method"]]).validate(response["result"])
            for tool in response["result"].get("tools", []):
                Draft202012Validator.check_schema(tool["inputSchema"])
        checked[revision] += 1


checked = Counter()
for path in sorted(PROJECT.glob("protocol-fixtures/*/*.responses.jsonl")):
    check_step(path, checked)
assert len(checked) == 5, checked
assert not validator("2026-07-28", "ListToolsResult").is_valid({"tools": []}), "the check accepts anything"
print("schemas: valid responses by revision:", dict(sorted(checked.items())))
