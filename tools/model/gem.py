# SPDX-License-Identifier: GPL-2.0-only
"""The GEM mode and its instances, KohiNoor and DaryaiNoor."""

from . import aes
from .butterknife import butterknife
from .field import element, mul, times_x
from .util import be, counters, pad, split, xor

NAMES = ("kohinoor", "daryainoor")
KEY_SIZES = (16, 24, 32)
TWEAK_SIZE = 32
MIN_SIZE = 64


def ghash256(key: bytes, data: bytes) -> bytes:
    b0, b1 = element(key[:16]), element(key[16:])
    s0 = s1 = 0
    for x in split(data, 32):
        a0, a1 = s0 ^ element(x[:16]), s1 ^ element(x[16:])
        a1b1 = mul(a1, b1)
        s0, s1 = mul(a0, b0) ^ a1b1, mul(a0, b1) ^ mul(a1, b0) ^ times_x(a1b1)
    return be(s0, 16) + be(s1, 16)


def soctr(key1: bytes, key2: bytes, iv: bytes, size: int) -> bytes:
    count = -(-size // 16)
    first = aes.encrypt(key1, counters(iv[:16], count))
    return xor(first[:size], aes.encrypt(key2, counters(iv[16:], count)))


def tctr(key: bytes, iv: bytes, size: int) -> bytes:
    return butterknife(key, counters(iv[16:], -(-size // 128)), iv[:16])[:size]


class Gem:
    """One instance under one key."""

    def __init__(self, name: str, key: bytes) -> None:
        k, count = {"kohinoor": (16, 3), "daryainoor": (len(key), 4)}[name]
        label = pad(name.encode(), 11)
        iv = pad(label + b"\1", 16) + pad(label + b"\2", 16)
        self.subkeys = soctr(key, key, iv, 32 + count * k)
        self.kh = self.subkeys[:32]
        self.kf1, self.kf2, *self.ks = split(self.subkeys[32:], k)

    def stream(self, iv: bytes, size: int) -> bytes:
        if len(self.ks) == 1:
            return tctr(self.ks[0], iv, size)
        return soctr(self.ks[0], self.ks[1], iv, size)

    def feistel(self, left: bytes) -> bytes:
        b = xor(left[16:], aes.encrypt(self.kf1, left[:16]))
        return xor(left[:16], aes.encrypt(self.kf2, b)) + b

    def feistel_inverse(self, left: bytes) -> bytes:
        a = xor(left[:16], aes.encrypt(self.kf2, left[16:]))
        return a + xor(left[16:], aes.encrypt(self.kf1, a))

    def vilf(self, tweak: bytes, d: int, right: bytes) -> bytes:
        head = tweak + pad(bytes([d << 7]), 32) + be(257, 32)
        return self.stream(ghash256(self.kh, head + pad(right, 32) + be(8 * len(right), 32)), 32)

    def volf(self, z: bytes, size: int) -> bytes:
        return self.stream(ghash256(self.kh, z), size)

    def crypt(self, tweak: bytes, data: bytes, d: int) -> bytes:
        """Encrypt for d = 0. Decryption, d = 1, is its mirror image."""
        if len(tweak) != TWEAK_SIZE or len(data) < MIN_SIZE:
            raise ValueError("GEM takes a 32-byte tweak and at least 64 bytes")
        feistel = self.feistel_inverse if d else self.feistel
        ml, mr = data[:32], data[32:]
        z = xor(feistel(ml), self.vilf(tweak, d, mr))
        cr = xor(mr, self.volf(z, len(mr)))
        return feistel(xor(z, self.vilf(tweak, 1 - d, cr))) + cr


def encrypt(name: str, key: bytes, tweak: bytes, data: bytes) -> bytes:
    return Gem(name, key).crypt(tweak, data, 0)


def decrypt(name: str, key: bytes, tweak: bytes, data: bytes) -> bytes:
    return Gem(name, key).crypt(tweak, data, 1)
