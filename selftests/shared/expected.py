# SPDX-License-Identifier: GPL-2.0-only
"""Write seeded inputs, and the model's answers to them, into the directory given.

key, key.hex      a 32-byte key
plain             what the tests write to a volume
CIPHER-SECTOR     plain, as dm-crypt must store it with that cipher and sector size
templates         a line for each: its name, and the bytes of tag and IV stored with a sector
messages.json     {template: [[key, IV, AAD, plaintext, ciphertext], ...]}, in hex
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from model import aead, gem

VOLUME_SIZE = 64 << 10
# Around the block sizes, the widest loops, a page and an FPU section.
GEM_SIZES = (64, 65, 79, 80, 95, 96, 97, 127, 128, 160, 161, 255, 288, 511, 512, 545, 1023, 1056,
             2081, 4095, 4096, 4097, 4129, 8193, 20001)
AEAD_SIZES = (0, 1, 15, 16, 17, 31, 32, 63, 64, 127, 129, 255, 256, 513, 1024, 4095, 4096, 4097,
              12345)
AAD_SIZES = (13, 0, 32, 1, 16, 17, 300, 4099)
LONGEST_GEM = 61439  # that the module takes by default

rng = random.Random(1)


def gem_messages(name: str) -> Iterator[tuple[bytes, ...]]:
    shapes = [(key_size, size) for key_size in gem.KEY_SIZES for size in GEM_SIZES]
    for key_size, size in [*shapes, (32, LONGEST_GEM)]:
        key, tweak, data = map(rng.randbytes, (key_size, gem.TWEAK_SIZE, size))
        yield key, tweak, b"", data, gem.encrypt(name, key, tweak, data)


def aead_messages(name: str) -> Iterator[tuple[bytes, ...]]:
    algorithm = aead.ALGORITHMS[name]
    for index, size in enumerate(AEAD_SIZES):
        if size >= algorithm.min_size:
            key, nonce, aad, data = map(rng.randbytes, (
                aead.KEY_SIZE, algorithm.nonce_size, AAD_SIZES[index % len(AAD_SIZES)], size))
            yield key, nonce, aad, data, aead.seal(name, key, nonce, aad, data)


def volume(name: str, key: bytes, plain: bytes, sector: int) -> bytes:
    # plain64 counts in units of 512 bytes, whatever the sector size.
    return b"".join(
        gem.encrypt(name, key, (offset // 512).to_bytes(gem.TWEAK_SIZE, "little"),
                    plain[offset:offset + sector])
        for offset in range(0, len(plain), sector))


def main(out: Path) -> None:
    key, plain = rng.randbytes(32), rng.randbytes(VOLUME_SIZE)
    (out / "key").write_bytes(key)
    (out / "key.hex").write_text(key.hex())
    (out / "plain").write_bytes(plain)
    for name in gem.NAMES:
        for sector in (512, 4096):
            (out / f"{name}-{sector}").write_bytes(volume(name, key, plain, sector))
    (out / "templates").write_text("".join([
        *(f"{name} 0\n" for name in gem.NAMES),
        *(f"{name} {a.tag_size + a.nonce_size}\n" for name, a in aead.ALGORITHMS.items())]))
    messages = {name: list(gem_messages(name)) for name in gem.NAMES}
    messages |= {name: list(aead_messages(name)) for name in aead.ALGORITHMS}
    (out / "messages.json").write_text(json.dumps(messages, default=bytes.hex))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
