# SPDX-License-Identifier: GPL-2.0-only
"""What each subject must have computed. The peers' models take whole blocks only."""

import zlib
from functools import cache

from model import aead, aes, field, gcm, gem
from model.util import split, xor

KEY, TWEAK_KEY = bytes(range(32)), bytes(range(32, 64))
IV = TWEAK_KEY


def le(i: int, size: int = 16) -> bytes:
    return i.to_bytes(size, "little")


def polyval(h: bytes, data: bytes) -> bytes:
    """By way of GHASH, as in RFC 8452, appendix A."""
    key, s = field.times_x(field.element(h[::-1])), 0
    for block in split(data, 16):
        s = field.mul(s ^ field.element(block[::-1]), key)
    return le(s)


def hctr2(message: bytes) -> bytes:
    h, mask = split(aes.encrypt(KEY, le(0) + le(1)), 16)
    tweak = le(2 * 8 * len(IV) + 2) + IV
    mm = xor(message[:16], polyval(h, tweak + message[16:]))
    uu = aes.encrypt(KEY, mm)
    counters = b"".join(xor(mm, uu, mask, le(i)) for i in range(1, len(message) // 16))
    v = xor(message[16:], aes.encrypt(KEY, counters))
    return xor(uu, polyval(h, tweak + v)) + v


def xts(message: bytes) -> bytes:
    t, tweaks = int.from_bytes(aes.encrypt(TWEAK_KEY, IV[:16]), "little"), bytearray()
    while len(tweaks) < len(message):
        tweaks += le(t)
        t = t << 1 ^ (t >> 127) * (1 << 128 | 0x87)
    return xor(aes.encrypt(KEY, xor(message, bytes(tweaks))), bytes(tweaks))


def aegis128(aad: bytes, message: bytes) -> bytes:
    def update(s: list[bytes], m: bytes) -> list[bytes]:
        rounds = aes.full_round(b"".join(s[-1:] + s[:-1]))
        return split(xor(rounds, b"".join(s), m + bytes(64)), 16)

    fibonacci = [0, 1]
    while len(fibonacci) < 32:
        fibonacci.append(sum(fibonacci[-2:]) % 256)
    c0, c1 = split(bytes(fibonacci), 16)
    key, mixed, out = KEY[:16], xor(KEY[:16], IV), bytearray()
    s = [mixed, c1, c0, xor(key, c0), xor(key, c1)]
    for block in [key, mixed] * 5 + split(aad, 16):
        s = update(s, block)
    for block in split(message, 16):
        out += xor(block, s[1], s[4], bytes(a & b for a, b in zip(s[2], s[3], strict=True)))
        s = update(s, block)
    lengths = xor(s[3], le(8 * len(aad), 8) + le(8 * len(message), 8))
    for _ in range(7):
        s = update(s, lengths)
    return bytes(out) + xor(*s)


def ciphertext(name: str, aad: bytes, message: bytes) -> bytes:
    if name in aead.ALGORITHMS:
        return aead.seal(name, KEY, IV[: aead.ALGORITHMS[name].nonce_size], aad, message)
    if name == "gcm":
        c = gcm.ctr(KEY, IV[:12], message)
        return c + gcm.tag(KEY, IV[:12], aad, c)
    if name == "aegis128":
        return aegis128(aad, message)
    if name in ("hctr2", "xts"):
        return hctr2(message) if name == "hctr2" else xts(message)
    cipher, _, bits = name.partition("-")
    return gem.encrypt(cipher, KEY[: int(bits or 256) // 8], IV, message)


@cache
def crc(name: str, aad_size: int, size: int) -> int:
    aad = bytes(i % 256 for i in range(aad_size))
    return zlib.crc32(ciphertext(name, aad, (bytes(range(251)) * (size // 251 + 1))[:size]))
