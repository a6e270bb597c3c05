# SPDX-License-Identifier: GPL-2.0-only
"""AES-GCM with a 12-byte IV (NIST SP 800-38D), as its two halves."""

from . import aes
from .field import element, mul
from .util import be, pad, split, xor


def ctr(key: bytes, iv: bytes, data: bytes) -> bytes:
    blocks = b"".join(iv + be(2 + j, 4) for j in range(-(-len(data) // 16)))
    return xor(data, aes.encrypt(key, blocks))


def tag(key: bytes, iv: bytes, aad: bytes, ciphertext: bytes) -> bytes:
    h, s = element(aes.encrypt(key, bytes(16))), 0
    lengths = be(8 * len(aad), 8) + be(8 * len(ciphertext), 8)
    for x in split(pad(aad, 16) + pad(ciphertext, 16) + lengths, 16):
        s = mul(s ^ element(x), h)
    return xor(be(s, 16), aes.encrypt(key, iv + be(1, 4)))
