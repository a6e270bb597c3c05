# SPDX-License-Identifier: GPL-2.0-only
"""Messages with the model's answers, as selftests/ciphers/native/compare.c reads them."""

import hashlib
import io
import random

from model import aead, cau, gem

SECTOR_SIZES = [*range(4096 - 33, 4096 + 66), 2048, 8192, 8192 + 32, 12345]


def encode(name, key, iv, aad, message, result):
    fields = name.encode(), key, iv, aad, aad + message, aad + result
    return b"".join(len(field).to_bytes(4, "big") + field for field in fields)


def forgery(name, key, iv, aad, sealed):
    message = bytes(len(sealed) - aead.ALGORITHMS[name].tag_size)
    return encode(f"!{name}", key, iv, aad, message, sealed)


def wrong_paddings():
    """A flipped bit always spoils t as well, so only these show that X's last byte is checked."""
    for name, alg in aead.ALGORITHMS.items():
        for padding in (0x0f ^ 1 << bit for bit in range(8) if alg.min_size):
            key, nonce, c, tail = map(random.Random(padding).randbytes, (32, alg.nonce_size, 9, 15))
            w = aead.commitment(name, key, nonce, b"", c)
            yield forgery(name, key, nonce, b"", c + cau.conceal(w, tail, bytes([padding])))


def gem_case(name, key_size, size):
    data = random.Random(f"{name} {key_size} {size}").randbytes
    key, tweak, message = data(key_size), data(32), data(size)
    return encode(name, key, tweak, b"", message, gem.encrypt(name, key, tweak, message))


def aead_case(name, aad_size, size):
    data = random.Random(f"{name} {aad_size} {size}").randbytes
    inputs = name, data(32), data(aead.ALGORITHMS[name].nonce_size), data(aad_size), data(size)
    return encode(*inputs, aead.seal(*inputs))


def _sized(sizes, aeads):
    for size in sizes:
        for name in gem.NAMES if size >= gem.MIN_SIZE else ():
            yield from (gem_case(name, key_size, size) for key_size in gem.KEY_SIZES)
        for name in aeads:
            if size >= aead.ALGORITHMS[name].min_size:
                # This takes the AAD through every length up to 1100 as well.
                yield aead_case(name, size * 389 % 1101 if size % 512 else 32, size)


def every_length():
    yield from _sized([*range(1101), *SECTOR_SIZES], aead.SCHEMES)
    for name in aead.ALGORITHMS:
        yield from (aead_case(name, aad, size) for aad in (0, 32) for size in (15, 64, 4096))
    yield from (aead_case(name, 9000, 100) for name in aead.SCHEMES)


def long():
    """64 KiB, 1 MiB, and past 2^8 and 2^16 blocks of each stream by more than a main loop."""
    yield from _sized([1 << 16], aead.SCHEMES)
    yield from _sized([1 << 20], ["kc-xaes"])
    for blocks in 1 << 8, 1 << 16:
        yield from (gem_case("daryainoor", k, 16 * blocks + 1500) for k in gem.KEY_SIZES)
        yield gem_case("kohinoor", 16, 128 * blocks + 1500)
        yield aead_case("xaes", 0, 16 * blocks + 1500)


def boundaries():
    """Messages that end just past a counter's carry, which puts it in each lane of the tail."""
    for extra in range(0, 560, 16):
        yield gem_case("daryainoor", 16 + extra % 3 * 8, 32 + (16 << 8) + extra)
        yield gem_case("kohinoor", 16, 32 + (128 << 8) + extra)
        yield aead_case("xaes", 0, (16 << 8) - 48 + extra)
    for extra in 16, 100:
        yield gem_case("daryainoor", 16, 32 + (16 << 16) + extra)
        yield aead_case("xaes", 0, (16 << 16) - 32 + extra)
    yield gem_case("kohinoor", 16, 32 + (128 << 16) + 100)


def accumulated(count):
    """C2SP's accumulated test of XAES-256-GCM: each case, with its sealed message."""
    read = io.BytesIO(hashlib.shake_128().digest(count * (58 + 2 * 255))).read
    for _ in range(count):
        key, nonce, message, aad = read(32), read(24), read(read(1)[0]), read(read(1)[0])
        sealed = aead.seal("xaes", key, nonce, aad, message)
        yield encode("xaes", key, nonce, aad, message, sealed), sealed


def sample():
    """A few of each kind, for slow emulators."""
    yield from wrong_paddings()
    yield from _sized([*range(0, 1101, 37), *range(64, 1400, 96), 4096, 4128, 4129, 9001],
                      aead.SCHEMES)
