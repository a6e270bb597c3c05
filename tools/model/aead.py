# SPDX-License-Identifier: GPL-2.0-only
"""The AEADs, by the names of their templates."""

import hashlib
from dataclasses import dataclass

from . import aes, gcm, xaes
from .util import xor

KEY_SIZE = 32


class Forgery(Exception):
    """The tag or the commitment is wrong."""


@dataclass(frozen=True)
class Aead:
    kind: str
    nonce_size: int
    tag_size: int
    min_size: int = 0


ALGORITHMS = {
    "xaes": Aead("xaes", 24, 16),
    "kc-xaes": Aead("kc-xaes", 24, 48),
    "kcxaes": Aead("kc-xaes", 24, 48),
    **{f"xaes{b}": Aead("xaes", b, 16) for b in range(20, 24)},
    **{f"kcxaes{b}": Aead("kc-xaes", b, 48) for b in range(20, 24)},
    "ctxplus": Aead("ctxplus", 24, 32),
    "nc4": Aead("nc4", 24, 16, min_size=15),
}


def ctx(label: bytes, key: bytes, nonce: bytes, aad: bytes, ciphertext: bytes) -> bytes:
    """The value W of the CTX transform."""
    t = gcm.tag(*xaes.derive(key, nonce), b"", ciphertext)
    return hashlib.sha512(label + key + nonce + aad + t).digest()[:32]


def _nc4_dm(key: bytes, nonce: bytes, aad: bytes, ciphertext: bytes, x: bytes) -> bytes:
    return xor(aes.encrypt(ctx(b"nc4" + bytes(4), key, nonce, aad, ciphertext), x), x)


def seal(name: str, key: bytes, nonce: bytes, aad: bytes, message: bytes) -> bytes:
    alg = ALGORITHMS[name]
    if len(key) != KEY_SIZE or len(nonce) != alg.nonce_size or len(message) < alg.min_size:
        raise ValueError(f"wrong size of key, nonce or message for {name}")
    ku, v = xaes.derive(key, nonce)
    c = gcm.ctr(ku, v, message[: len(message) - alg.min_size])
    if alg.kind == "xaes":
        return c + gcm.tag(ku, v, aad, c)
    if alg.kind == "kc-xaes":
        return c + gcm.tag(ku, v, aad, c) + xaes.commitment(key, nonce)
    if alg.kind == "ctxplus":
        return c + ctx(b"ctxplus", key, nonce, aad, c)
    x = message[-15:] + b"\x0f"
    t = _nc4_dm(key, nonce, aad, c, x)[:15]
    return c + xor(_nc4_dm(key, nonce, aad, c, t + b"\xff"), x) + t


def unseal(name: str, key: bytes, nonce: bytes, aad: bytes, sealed: bytes) -> bytes:
    """The message that seals to exactly these bytes, or Forgery."""
    alg = ALGORITHMS[name]
    size = len(sealed) - alg.tag_size - alg.min_size
    if size < 0:
        raise ValueError(f"too short for {name}")
    c, rest = sealed[:size], sealed[size:]
    message = gcm.ctr(*xaes.derive(key, nonce), c)
    if alg.kind == "nc4":
        message += xor(rest[:15], _nc4_dm(key, nonce, aad, c, rest[16:] + b"\xff"))
    if seal(name, key, nonce, aad, message) != sealed:
        raise Forgery(name)
    return message
