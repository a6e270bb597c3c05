# SPDX-License-Identifier: GPL-2.0-only
"""What XAES-256-GCM and KC-XAES derive from a key and a nonce of 20 to 24 bytes."""

from . import aes
from .util import be, split, xor


def cmac(key: bytes, data: bytes) -> bytes:
    """CMAC (NIST SP 800-38B) of whole blocks."""
    k1 = int.from_bytes(aes.encrypt(key, bytes(16)), "big") << 1
    if k1 >> 128:
        k1 ^= 1 << 128 | 0x87
    *blocks, last = split(data, 16)
    state = bytes(16)
    for block in [*blocks, xor(last, be(k1, 16))]:
        state = aes.encrypt(key, xor(state, block))
    return state


def derive(key: bytes, nonce: bytes) -> tuple[bytes, bytes]:
    """GCM's key KU and its IV V."""
    return b"".join(cmac(key, bytes([0, i, 0x58, 0]) + nonce[:12]) for i in (1, 2)), nonce[-12:]


def commitment(key: bytes, nonce: bytes) -> bytes:
    head = b"XCMT" + nonce[:12] + nonce[-12:] + bytes([24 - len(nonce)])
    return b"".join(cmac(key, head + bytes([1, 0, i])) for i in (1, 2))
