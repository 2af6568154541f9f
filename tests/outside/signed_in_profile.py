"""Writes an AccountBookmarks file that real Chromium accepts with no account and no network.

Usage: signed_in_profile.py PROFILE_FOLDER [URL...]. Start Chromium with --disable-sync.
Chromium discards account bookmarks whose sync metadata is not valid, so each node gets its record.
"""

import base64
import hashlib
import json
import sys
import uuid
from pathlib import Path

BOOKMARK_TYPE = 32904
ROOTS = {
    "bookmark_bar": ("0bc5d13f-2cba-5d74-951f-3f233fe6c908", "Bookmarks bar"),
    "other": ("82b081ec-3dd3-529c-8475-ab6c344590dd", "Other bookmarks"),
    "synced": ("4cf2e351-0e85-532b-bb37-df045d8f8d0f", "Mobile bookmarks"),
}


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def block(field: int, content: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(content)) + content


def record(node: dict) -> bytes:
    """A node's BookmarkMetadata, as a protocol buffer."""
    tag = base64.b64encode(hashlib.sha1(block(BOOKMARK_TYPE, b"") + node["guid"].encode()).digest())
    position = block(11, block(4, bytes([100 + int(node["id"]) % 100]) + bytes(range(65, 93))))
    counters = b"".join(number(field, int(field > 5)) for field in range(3, 9))
    favicon_hash = varint(12 << 3 | 5) + bytes(4)
    entity = block(1, tag) + block(2, b"server" + node["id"].encode()) + counters + block(9, b"h") + position + favicon_hash
    return block(2, number(1, int(node["id"])) + block(2, entity))


def account_bookmarks(urls: list[str]) -> str:
    added = "13300000000000000"
    roots: dict[str, dict] = {
        key: {"id": str(100 + at), "guid": guid, "name": name, "type": "folder", "date_added": added, "children": []}
        for at, (key, (guid, name)) in enumerate(ROOTS.items())
    }
    links = [
        {"id": str(110 + at), "guid": str(uuid.uuid4()), "name": url, "type": "url", "url": url, "date_added": added}
        for at, url in enumerate(urls)
    ]
    roots["other"]["children"] = links
    state = block(1, block(1, number(1, BOOKMARK_TYPE) + block(2, b"t")) + block(5, b"cache") + number(9, 3))
    metadata = state + b"".join(map(record, [*roots.values(), *links])) + number(5, 1) + number(6, 0)
    return json.dumps({"version": 1, "roots": roots, "sync_metadata": base64.b64encode(metadata).decode()})


if __name__ == "__main__":
    profile = Path(sys.argv[1])
    profile.mkdir(parents=True, exist_ok=True)
    (profile / "AccountBookmarks").write_text(account_bookmarks(sys.argv[2:]))
