"""Domain values to column values and back."""

import hashlib
import re
import zlib
from typing import Any

import msgspec

from annotator.domain.reading import Reading

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def to_json(value: Any) -> str:
    return msgspec.json.encode(value, order="deterministic").decode()


def from_json(text: str, kind: Any = Any) -> Any:
    return msgspec.json.decode(text, type=kind)


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and UTF-8 no lone surrogate. Offsets are kept."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def pack_layout(reading: Reading) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(msgspec.structs.replace(reading, text="")), 1)


def unpack_reading(text: str, layout: bytes) -> Reading:
    reading = msgspec.msgpack.decode(zlib.decompress(layout), type=Reading)
    return msgspec.structs.replace(reading, text=text)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(*values: Any) -> str:
    return sha256(msgspec.json.encode(values, order="deterministic"))[:20]
