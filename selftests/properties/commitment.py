# SPDX-License-Identifier: GPL-2.0-only
"""Whoever knows the keys can make GCM's tags collide.  The commitments must survive that."""

from random import Random

from model import aead, aes, gcm, xaes
from model.field import ONE, element, mul
from model.util import be, xor

from .af_alg import encrypt, unseal


def _hash_key(key: bytes, nonce: bytes) -> int:
    return element(aes.encrypt(xaes.derive(key, nonce)[0], bytes(16)))


def _inverse(a: int) -> int:
    """Return a to the power 2^128 - 2."""
    result = ONE
    for _ in range(127):
        a = mul(a, a)
        result = mul(result, a)
    return result


def _colliding_ciphertext(rng: Random, keys: list[bytes], nonce: bytes) -> bytes:
    """Return a ciphertext whose GCM tag is the same under both keys.

    Its last block X adds X·H² to the tag, so one linear equation gives X.
    """
    head = rng.randbytes(48)
    t1, t2 = (element(gcm.tag(*xaes.derive(key, nonce), b"", head + bytes(16))) for key in keys)
    h1, h2 = (_hash_key(key, nonce) for key in keys)
    return head + be(mul(t1 ^ t2, _inverse(mul(h1, h1) ^ mul(h2, h2))), 16)


def two_keys(rng: Random, nonce_size: int) -> None:
    """One ciphertext opens under two keys with XAES, and under one with all the others."""
    keys, nonce = [rng.randbytes(32), rng.randbytes(32)], rng.randbytes(nonce_size)
    c = _colliding_ciphertext(rng, keys, nonce)
    t = gcm.tag(*xaes.derive(keys[0], nonce), b"", c)
    messages = [gcm.ctr(*xaes.derive(key, nonce), c) for key in keys]
    assert messages[0] != messages[1]

    for name, alg in aead.ALGORITHMS.items():
        if alg.nonce_size != nonce_size:
            continue
        if alg.kind == "xaes":
            assert [unseal(name, key, nonce, c + t) for key in keys] == messages, name
            continue
        assert [unseal(name, key, nonce, c + t) for key in keys] == [None, None], name
        for own, other in (0, 1), (1, 0):
            # NC4 keeps its last bytes out of GCM.  So the inner tags collide for all of them.
            message = messages[own] + rng.randbytes(alg.min_size)
            sealed = encrypt(name, keys[own], nonce, message)
            assert sealed.startswith(c + t if alg.kind == "kc-xaes" else c), name
            assert unseal(name, keys[own], nonce, sealed) == message, name
            assert unseal(name, keys[other], nonce, sealed) is None, name


def two_aads(rng: Random) -> None:
    """XAES and KC-XAES accept a second AAD with the same GCM tag.  CTX+ and NC4 refuse it."""
    key, nonce, aad, message, delta = (rng.randbytes(n) for n in (32, 24, 32, 100, 16))
    # GHASH multiplies a block by H once more than the next, so these two changes cancel.
    other = xor(aad, delta + be(mul(element(delta), _hash_key(key, nonce)), 16))
    assert other != aad

    for name, opened in {"xaes": message, "kc-xaes": message, "ctxplus": None, "nc4": None}.items():
        sealed = encrypt(name, key, nonce, message, aad)
        assert unseal(name, key, nonce, sealed, aad) == message, name
        assert unseal(name, key, nonce, sealed, other) == opened, name
