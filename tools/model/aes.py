# SPDX-License-Identifier: GPL-2.0-only
"""AES (FIPS 197). Each step takes any number of blocks, which keeps Python fast enough."""

from collections.abc import Sequence
from functools import lru_cache

from .util import split, xor

DOUBLE = bytes((b << 1) ^ (0x11B if b & 0x80 else 0) for b in range(256))
SHIFT_ROWS = [(i + 4 * (i % 4)) % 16 for i in range(16)]
NEXT_ROW = [1, 2, 3, 0]


def _sbox() -> bytes:
    powers = [1]  # of the generator 3
    while len(powers) < 255:
        powers.append(powers[-1] ^ DOUBLE[powers[-1]])
    box = bytearray([0x63] * 256)
    for log, b in enumerate(powers):
        for shift in range(5):
            box[b] ^= (powers[-log] * 0x101 << shift >> 8) & 0xFF
    return bytes(box)


SBOX = _sbox()


def permute(state: bytes, order: Sequence[int]) -> bytes:
    """In each group of len(order) bytes, byte i becomes byte order[i]."""
    out = bytearray(len(state))
    for i, source in enumerate(order):
        out[i :: len(order)] = state[source :: len(order)]
    return bytes(out)


def last_round(state: bytes) -> bytes:
    return permute(state.translate(SBOX), SHIFT_ROWS)


def full_round(state: bytes) -> bytes:
    """SubBytes, ShiftRows and MixColumns."""
    a = last_round(state)
    b = permute(a, NEXT_ROW)
    pair = xor(a, b)
    return xor(pair.translate(DOUBLE), b, permute(pair, [2, 3, 0, 1]))


@lru_cache(maxsize=64)
def expand_key(key: bytes) -> list[bytes]:
    if len(key) not in (16, 24, 32):
        raise ValueError("an AES key has 16, 24 or 32 bytes")
    words, nk, rcon = split(key, 4), len(key) // 4, 1
    for i in range(nk, 4 * (nk + 7)):
        t = words[-1]
        if i % nk == 0:
            t = xor(permute(t, NEXT_ROW).translate(SBOX), bytes([rcon, 0, 0, 0]))
            rcon = DOUBLE[rcon]
        elif nk == 8 and i % nk == 4:
            t = t.translate(SBOX)
        words.append(xor(words[-nk], t))
    return split(b"".join(words), 16)


def encrypt(key: bytes, blocks: bytes) -> bytes:
    """Encrypt each 16-byte block."""
    first, *middle, last = (rk * (len(blocks) // 16) for rk in expand_key(key))
    state = xor(blocks, first)
    for rk in middle:
        state = xor(full_round(state), rk)
    return xor(last_round(state), last)
