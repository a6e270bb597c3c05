# SPDX-License-Identifier: GPL-2.0-only
"""The AEADs, by the names of their templates."""

import hashlib
from dataclasses import dataclass

from . import cau, gcm, xaes

KEY_SIZE = 32


class Forgery(Exception):
    """The tag or the commitment is wrong."""


@dataclass(frozen=True)
class Aead:
    kind: str
    nonce_size: int
    tag_size: int
    min_size: int = 0  # the tail, which is concealed and skips GCM


ALGORITHMS = {
    "xaes": Aead("xaes", 24, 16),
    "kc-xaes": Aead("kc-xaes", 24, 48),
    "kcxaes": Aead("kc-xaes", 24, 48),
    **{f"xaes{b}": Aead("xaes", b, 16) for b in range(20, 24)},
    **{f"kcxaes{b}": Aead("kc-xaes", b, 48) for b in range(20, 24)},
    "ctxplus": Aead("ctxplus", 24, 32),
    "nc4": Aead("nc4", 24, 16, cau.TAIL_SIZE),
    "cauc1plus": Aead("cauc1plus", 24, 32),
    "nc1": Aead("nc1", 24, 16, cau.TAIL_SIZE),
    "nc1disk": Aead("nc1", 16, 16, cau.TAIL_SIZE),
}
# One name for each scheme. The others differ from it only in their name or their nonce's length.
SCHEMES = tuple(name for name, alg in ALGORITHMS.items() if name == alg.kind)
CTX_LABELS = {"ctxplus": b"ctxplus", "nc4": b"nc4" + bytes(4)}


def derive(name: str, key: bytes, nonce: bytes) -> tuple[bytes, bytes]:
    """GCM's key KU and its IV V."""
    labels = {"cauc1plus": b"CAU+", "nc1": b"NC1" + bytes([24 - len(nonce)])}
    if label := labels.get(ALGORITHMS[name].kind):
        return cau.dd(key, label + nonce[:12]), nonce[-12:]
    return xaes.derive(key, nonce)


def inner_tag(name: str, key: bytes, nonce: bytes, aad: bytes, c: bytes) -> bytes:
    """GCM's tag T.  The CTX transform keeps the AAD out of it."""
    return gcm.tag(*derive(name, key, nonce), b"" if name in CTX_LABELS else aad, c)


def commitment(name: str, key: bytes, nonce: bytes, aad: bytes, c: bytes) -> bytes:
    """The value W of the CTX transform, or of CAU."""
    t = inner_tag(name, key, nonce, aad, c)
    if name in CTX_LABELS:
        return hashlib.sha512(CTX_LABELS[name] + key + nonce + aad + t).digest()[:32]
    return cau.dd(derive(name, key, nonce)[0], t)


def seal(name: str, key: bytes, nonce: bytes, aad: bytes, message: bytes) -> bytes:
    alg = ALGORITHMS[name]
    if len(key) != KEY_SIZE or len(nonce) != alg.nonce_size or len(message) < alg.min_size:
        raise ValueError(f"wrong size of key, nonce or message for {name}")
    c = gcm.ctr(*derive(name, key, nonce), message[: len(message) - alg.min_size])
    if alg.kind == "xaes":
        return c + inner_tag(name, key, nonce, aad, c)
    if alg.kind == "kc-xaes":
        return c + inner_tag(name, key, nonce, aad, c) + xaes.commitment(key, nonce)
    w = commitment(name, key, nonce, aad, c)
    return c + (cau.conceal(w, message[len(c):]) if alg.min_size else w)


def unseal(name: str, key: bytes, nonce: bytes, aad: bytes, sealed: bytes) -> bytes:
    """The message that seals to exactly these bytes, or Forgery."""
    alg = ALGORITHMS[name]
    size = len(sealed) - alg.tag_size - alg.min_size
    if size < 0:
        raise ValueError(f"too short for {name}")
    c, rest = sealed[:size], sealed[size:]
    message = gcm.ctr(*derive(name, key, nonce), c)
    if alg.min_size:
        message += cau.reveal(commitment(name, key, nonce, aad, c), rest)
    if seal(name, key, nonce, aad, message) != sealed:
        raise Forgery(name)
    return message
