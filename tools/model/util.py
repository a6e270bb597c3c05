# SPDX-License-Identifier: GPL-2.0-only
"""The notation of Documentation/formats.rst."""


def xor(a: bytes, *others: bytes) -> bytes:
    """XOR the strings, each cut to the length of the first."""
    value = int.from_bytes(a, "little")
    for b in others:
        value ^= int.from_bytes(b[: len(a)], "little")
    return value.to_bytes(len(a), "little")


def be(i: int, size: int) -> bytes:
    return i.to_bytes(size, "big")


def pad(data: bytes, size: int) -> bytes:
    """Append zeros up to a multiple of size."""
    return data + bytes(-len(data) % size)


def split(data: bytes, size: int) -> list[bytes]:
    return [data[i : i + size] for i in range(0, len(data), size)]


def counters(block: bytes, count: int) -> bytes:
    """Join block ^ int(j, 16) for each j below count."""
    return xor(block * count, b"".join(be(j, 16) for j in range(count)))
