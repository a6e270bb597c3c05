# SPDX-License-Identifier: GPL-2.0-only
"""The half of "make bench-dm" that runs in the guest: `python3 -m bench.dm_guest ROUNDS`.

It prints a name, a direction, a sector size and nanoseconds for each measurement.
"""

import mmap
import os
import random
import subprocess
import sys
from itertools import product
from pathlib import Path
from time import perf_counter_ns

from model import gem

from .dm_volumes import SECTOR_SIZES, TURN_BYTES, VOLUMES, Volume


def create(name: str, target: str) -> str:
    subprocess.run(["dmsetup", "create", name, "--table", f"0 {TURN_BYTES // 512} {target}"],
                   check=True)
    return f"/dev/mapper/{name}"


def open_volume(volume: Volume, size: int, disk: str) -> int:
    name = f"{volume.name}-{size}"
    options = [f"sector_size:{size}", "no_read_workqueue", "no_write_workqueue"]
    if volume.record_size:
        # D is the mode with no journal.
        disk = create(f"{name}-tags", f"integrity {disk} 0 {volume.record_size} D 2 "
                                      f"block_size:{size} fix_padding")
        options.append(f"integrity:{volume.record_size}:aead")
    cipher = f"capi:{volume.algorithm}-{'random' if volume.record_size else 'plain64'}"
    target = (f"crypt {cipher} {volume.key.hex()} 0 {disk} 0 {len(options)} {' '.join(options)}"
              if volume.algorithm else f"linear {disk} 0")
    return os.open(create(name, target), os.O_RDWR | os.O_DIRECT)


def check_disk(volume: Volume, size: int, disk: str, plain: bytes) -> None:
    """What lies under the volume must be ciphertext and, for GEM, the model's."""
    raw = Path(disk).read_bytes()
    first = plain[:size]
    if (first in raw) == bool(volume.algorithm):
        sys.exit(f"{volume.name} did not store what it should")
    cipher = volume.algorithm.partition("(")[0]
    if cipher in gem.NAMES and raw[:size] != gem.encrypt(cipher, volume.key, bytes(32), first):
        sys.exit(f"{volume.name} disagrees with the model at {size} bytes")


def time_volumes(rounds: int) -> None:
    disks = {key: f"/dev/ram{n}" for n, key in enumerate(product(VOLUMES, SECTOR_SIZES))}
    files = {key: open_volume(*key, disk) for key, disk in disks.items()}
    best = {(key, direction): sys.maxsize for key in disks for direction in ("write", "read")}
    source, sink = mmap.mmap(-1, TURN_BYTES), mmap.mmap(-1, TURN_BYTES)
    data = random.randbytes(TURN_BYTES + rounds)

    for turn in range(rounds):
        source[:] = plain = data[turn:turn + TURN_BYTES]
        # All the writes come first, so that no read finds its own data in the CPU's cache.
        for direction, transfer, buffer in ("write", os.pwritev, source), ("read", os.preadv, sink):
            for key, file in files.items():
                sink[:8] = sink[-8:] = bytes(8)
                start = perf_counter_ns()
                count = transfer(file, [buffer], 0)
                best[key, direction] = min(best[key, direction], perf_counter_ns() - start)
                if count != TURN_BYTES or direction == "read" and sink.find(plain, 0):
                    sys.exit(f"{key[0].name} did not read back what was written")

    for (volume, size), disk in disks.items():
        check_disk(volume, size, disk, plain)
    for ((volume, size), direction), ns in best.items():
        print(volume.name, direction, size, ns * size / TURN_BYTES)


def time_setkey(volume: Volume) -> None:
    subprocess.run(["modprobe", "time_setkey", f"algorithm={volume.algorithm}",
                    f"key_size={volume.key_size}", f"is_aead={int(bool(volume.record_size))}"],
                   check=True)
    print(volume.name, "setkey", 0, int(Path("/sys/module/time_setkey/parameters/ns").read_text()))
    subprocess.run(["rmmod", "time_setkey"], check=True)


if __name__ == "__main__":
    time_volumes(int(sys.argv[1]))
    for each in VOLUMES:
        if each.algorithm:
            time_setkey(each)
