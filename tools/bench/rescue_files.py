# SPDX-License-Identifier: GPL-2.0-only
"""Time gemcrypt-rescue-files beside debugfs's rdump of the same files, unencrypted.

The two take turns, and each round gives one ratio, so that a busy machine slows both alike.
The images are in the page cache, and the output goes to /dev/shm.

An emulated kernel would take very long to write so many files, so they are encrypted here, under
DaryaiNoor.  They share one nonce, which saves the reader nothing: it derives each file's key anew.
"""

import ctypes
import hashlib
import hmac
import itertools
import os
import statistics
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from lab import cache
from lab.guest import blank_disk
from lab.host import CHECKOUT, Command, LabError, run

from . import results

ROUNDS = 7
# Directories, the files in each, and their size
TREES = {"large": (1, 4, 128 << 20), "small": (100, 1000, 1000)}

BLOCK, FIRST_INODE, ENCRYPTED_WITH_EXTENTS = 4096, 12, 0x80800
MASTER_KEY, NONCE = bytes(range(64)), bytes(16)


def derive(info: bytes, size: int) -> bytes:
    secret = hmac.digest(bytes(64), MASTER_KEY, "sha512")
    return hmac.digest(secret, b"fscrypt\0" + info + b"\1", "sha512")[:size]


class Cipher:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(str(CHECKOUT / "build/libgemcrypt.so.1"))
        span = ctypes.c_char_p, ctypes.c_size_t
        self.library.gemcrypt_encrypt.argtypes = (ctypes.c_void_p, *span, *span, *span)
        self.key = ctypes.c_void_p()
        self.library.gemcrypt_key_new(ctypes.byref(self.key), b"daryainoor",
                                      derive(b"\2" + NONCE, 32), ctypes.c_size_t(32))

    def encrypt(self, data: bytes, unit: int) -> bytes:
        out, pieces = ctypes.create_string_buffer(unit), []
        for index, start in enumerate(range(0, len(data), unit)):
            self.library.gemcrypt_encrypt(self.key, out, unit,
                                          data[start:start + unit].ljust(unit, b"\0"), unit,
                                          index.to_bytes(32, "little"), 32)
            pieces.append(out.raw)
        return b"".join(pieces)

    def names(self, count: int) -> dict[str, str]:
        """Return names whose ciphertexts are valid names too, as mke2fs needs, and those."""
        pairs = ((str(n), self.encrypt(b"%d" % n, 64)) for n in itertools.count())
        return dict(itertools.islice(((name, os.fsdecode(stored)) for name, stored in pairs
                                      if not set(b"/\0") & set(stored)), count))


def make_images(tree: str, out: Path) -> None:
    """Write plain.img and encrypted.img, which have the same files in /top."""
    folders, files, size = TREES[tree]
    cipher = Cipher()
    names = list(cipher.names(files).items())
    for side, image in enumerate(("plain.img", "encrypted.img")):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as root:
            for folder, file in itertools.product(names[:folders], names):
                path = Path(root, "top", folder[side], file[side])
                path.parent.mkdir(parents=True, exist_ok=True)
                data = hashlib.shake_128(f"{folder[0]}/{file[0]}".encode()).digest(size)
                path.write_bytes(cipher.encrypt(data, BLOCK) if side else data)
            run(["mke2fs", "-q", "-t", "ext4", "-b", str(BLOCK), "-N", "110000", "-O", "encrypt",
                 "-d", root, blank_disk(out / image, 700)])

    (out / "key").write_bytes(MASTER_KEY)
    (out / "context").write_bytes(bytes([2, 113, 113, 3, 0, 0, 0, 0]) + derive(b"\1", 16) + NONCE)
    # mke2fs has numbered the inodes in this order, and taken the last block's padding for data.
    (out / "commands").write_text("".join(
        f"ea_set -f context <{inode}> c\nsif <{inode}> flags {ENCRYPTED_WITH_EXTENTS}\n"
        + f"sif <{inode}> size {size}\n" * is_file
        for inode, is_file in enumerate([False, *[False, *[True] * files] * folders], FIRST_INODE)))
    run(["debugfs", "-w", "-f", "commands", "encrypted.img"], out)


def check(tree: str, out: Path) -> None:
    """Both programs must have written every file, and the same."""
    with tarfile.open(out / "archive") as archive:
        same = sum(file.read() == (out / "top" / member.name).read_bytes()
                   for member in archive if (file := archive.extractfile(member)))
    if same != TREES[tree][0] * TREES[tree][1]:
        raise LabError(f"only {same} of the {tree} files came out right")


def seconds(command: Command, out: Path) -> float:
    start = time.perf_counter()
    run(command, out)
    return time.perf_counter() - start


def measure(tree: str) -> list[tuple[float, float]]:
    """Return our time and rdump's for each round, after one that warms up and is checked."""
    made = cache.fixture("bench-rescue-files", [tree, Path(__file__)],
                         lambda out: make_images(tree, out), f"making the {tree} files")
    ours: Command = [CHECKOUT / "build/gemcrypt-rescue-files", "--master-key-file", made / "key",
                     made / "encrypted.img", "/top", "archive"]
    peer: Command = ["debugfs", "-R", "rdump /top .", made / "plain.img"]
    rounds: list[tuple[float, float]] = []
    while len(rounds) <= ROUNDS:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
            rounds.append((seconds(ours, Path(name)), seconds(peer, Path(name))))
            if len(rounds) == 1:
                check(tree, Path(name))
    return rounds[1:]


def main() -> None:
    run(["make", "build/gemcrypt-rescue-files", "lib"], CHECKOUT)
    print(results.cpu(), f"{'files x bytes':16}{'ours, s':>9}{'rdump, s':>10}{'speed ratio':>13}"
          "  range", sep="\n")
    for tree, (folders, files, size) in TREES.items():
        rounds = measure(tree)
        ours, peer = map(statistics.median, zip(*rounds, strict=True))
        ratios = sorted(theirs / mine for mine, theirs in rounds)
        print(f"{f'{folders * files} x {size}':16}{ours:9.2f}{peer:10.2f}"
              f"{statistics.median(ratios):13.2f}  {ratios[0]:.2f} to {ratios[-1]:.2f}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"bench-rescue-files: {error}")
