# SPDX-License-Identifier: GPL-2.0-only
"""The compression functions of CAU-C1+ and NC1, and the concealer of NC1 and NC4."""

from . import aes
from .util import xor

TAIL_SIZE = 15


def dm(key: bytes, x: bytes) -> bytes:
    """Davies-Meyer."""
    return xor(aes.encrypt(key, x), x)


def dd(key: bytes, x: bytes) -> bytes:
    """Hirose's double-length compression function."""
    return dm(key, x) + dm(key, xor(x, b"\x80" + bytes(15)))


def conceal(w: bytes, tail: bytes, padding: bytes = b"\x0f") -> bytes:
    """Y ‖ t.  Any other padding makes a forgery that only a check of X[15] refuses."""
    x = tail + padding
    t = dm(w, x)[:TAIL_SIZE]
    return xor(dm(w, t + b"\xff"), x) + t


def reveal(w: bytes, concealed: bytes) -> bytes:
    """The tail that Y ‖ t would be for, unchecked."""
    return xor(concealed[:TAIL_SIZE], dm(w, concealed[16:] + b"\xff"))
