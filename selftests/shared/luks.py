# SPDX-License-Identifier: GPL-2.0-only
"""Change a LUKS2 header in ways that cryptsetup accepts but has no option for."""

import hashlib
import json
from pathlib import Path
from typing import Any

BINARY_SIZE = 4096
CHECKSUM = slice(448, 512)


def metadata(image: bytes) -> Any:
    """Return the JSON of the first copy."""
    return json.loads(image[BINARY_SIZE:int.from_bytes(image[8:16], "big")].rstrip(b"\0"))


def edit(path: str | Path, field: str, value: object) -> None:
    """Set a field such as "segments.0.size" in both copies of the metadata."""
    with open(path, "r+b") as file:
        binary = file.read(BINARY_SIZE)
        size = int.from_bytes(binary[8:16], "big")
        node = metadata = json.loads(file.read(size - BINARY_SIZE).rstrip(b"\0"))
        *parents, name = field.split(".")
        for parent in parents:
            node = node[parent]
        node[name] = value
        text = json.dumps(metadata, separators=(",", ":")).encode()
        for offset in (0, size):
            file.seek(offset)
            header = bytearray(file.read(BINARY_SIZE) + text).ljust(size, b"\0")
            header[CHECKSUM] = bytes(64)
            header[CHECKSUM] = hashlib.sha256(header).digest().ljust(64, b"\0")
            file.seek(offset)
            file.write(header)
