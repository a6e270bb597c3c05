# SPDX-License-Identifier: GPL-2.0-only
"""GCM's GF(2^128). An element is its 16 bytes as a big-endian integer, so x^0 is the top bit."""

from functools import lru_cache

ONE = 1 << 127
X = 1 << 126


def element(block: bytes) -> int:
    return int.from_bytes(block, "big")


def times_x(a: int) -> int:
    return (a >> 1) ^ (0xE1 << 120 if a & 1 else 0)


@lru_cache(maxsize=64)
def _multiples(b: int) -> list[dict[str, int]]:
    """For each place, b times each hex digit in that place."""
    tables = []
    for _ in range(32):
        sums = [0]
        for _ in range(4):
            sums = [s ^ term for s in sums for term in (0, b)]
            b = times_x(b)
        tables.append(dict(zip("0123456789abcdef", sums, strict=True)))
    return tables


def mul(a: int, b: int) -> int:
    """a·b, fastest when b recurs."""
    product = 0
    for table, digit in zip(_multiples(b), f"{a:032x}", strict=True):
        product ^= table[digit]
    return product
