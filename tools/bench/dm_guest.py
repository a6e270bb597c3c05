# SPDX-License-Identifier: GPL-2.0-only
"""The half of "make bench-dm" that runs in the guest.

    python3 -m bench.dm_guest ROUNDS MEBIBYTES IMPL MODULE...

Each measurement is a line: a module's index, a volume, a direction, a sector size, and nanoseconds.
"""

import mmap
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from time import perf_counter_ns

from model import gem

from .dm_volumes import SETTINGS, VOLUMES, Setting, Volume

DISK = "/dev/ram0"
REQUEST = 4 << 20  # User-Mode Linux is slow to make a system call
IN_USE = r"^name +: {}\ndriver +: (\S+)\n.*\n.*\nrefcnt +: (?!1\n)"


def run(*command: str) -> None:
    subprocess.run(command, check=True)


@contextmanager
def mapped(name: str, size: int, target: str) -> Iterator[str]:
    run("dmsetup", "create", name, "--table", f"0 {size // 512} {target}")
    yield f"/dev/mapper/{name}"
    run("dmsetup", "remove", name)


@contextmanager
def opened(volume: Volume, setting: Setting, size: int) -> Iterator[int]:
    options = [f"sector_size:{setting.sector_size}"]
    if setting.tuned:
        options += ["no_read_workqueue", "no_write_workqueue"]
    with ExitStack() as stack:
        disk = DISK
        if volume.record_size:
            # The kernel formats a blank superblock. Mode D has no journal, and J has one.
            with open(DISK, "r+b") as file:
                file.write(bytes(4096))
            disk = stack.enter_context(mapped(
                "tags", size, f"integrity {DISK} 0 {volume.record_size} {'JD'[setting.tuned]} 2 "
                              f"block_size:{setting.sector_size} fix_padding"))
            options.append(f"integrity:{volume.record_size}:aead")
        cipher = f"capi:{volume.algorithm}-{'random' if volume.record_size else 'plain64'}"
        target = (f"crypt {cipher} {volume.key.hex()} 0 {disk} 0 {len(options)} {' '.join(options)}"
                  if volume.algorithm else f"linear {disk} 0")
        fd = os.open(stack.enter_context(mapped("data", size, target)), os.O_RDWR | os.O_DIRECT)
        yield fd
        os.close(fd)


def check_disk(volume: Volume, first: bytes) -> None:
    """What lies under the volume must be ciphertext and, for GEM, the model's."""
    with open(DISK, "rb") as file:
        raw = file.read(len(first))
    cipher = volume.algorithm.partition("(")[0]
    if (raw == first) == bool(volume.algorithm) or (
            cipher in gem.NAMES and raw != gem.encrypt(cipher, volume.key, bytes(32), first)):
        sys.exit(f"{volume.name} did not store what it should")


def turn(volume: Volume, setting: Setting, buffer: mmap.mmap, plain: bytes) -> tuple[int, int]:
    """Write the buffer, which repeats plain, and read it back. Return both times."""
    starts = range(0, len(buffer), REQUEST)
    view = memoryview(buffer)
    with opened(volume, setting, len(buffer)) as fd:
        start = perf_counter_ns()
        count = sum(os.pwritev(fd, [view[at:at + REQUEST]], at) for at in starts)
        os.fsync(fd)
        writing = perf_counter_ns() - start
        for at in starts:
            buffer[at:at + 8] = buffer[at + REQUEST - 8:at + REQUEST] = bytes(8)
        start = perf_counter_ns()
        count += sum(os.preadv(fd, [view[at:at + REQUEST]], at) for at in starts)
        reading = perf_counter_ns() - start
        for driver in re.findall(IN_USE.format(re.escape(volume.algorithm)),
                                 Path("/proc/crypto").read_text(), re.M):
            print("driver", driver)
    if count != 2 * len(view) or not all(plain.startswith(view[at:at + REQUEST]) for at in starts):
        sys.exit(f"{volume.name} did not read back what was written")
    check_disk(volume, plain[:setting.sector_size])
    return writing, reading


def time_setkey(volume: Volume) -> int:
    run("modprobe", "time_setkey", f"algorithm={volume.algorithm}", f"key_size={volume.key_size}",
        f"is_aead={int(bool(volume.record_size))}")
    ns = int(Path("/sys/module/time_setkey/parameters/ns").read_text())
    run("rmmod", "time_setkey")
    return ns


def main(rounds: int, size: int, impl: str, modules: list[str]) -> None:
    plain = random.randbytes(REQUEST)
    buffer = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    for _ in range(size // REQUEST):
        buffer.write(plain)

    for _, setting, volume, (index, module) in product(range(rounds), SETTINGS, VOLUMES,
                                                       enumerate(modules)):
        if volume.ours:
            run("rmmod", "gemcrypt")
            run("insmod", module, f"impl={impl}")
            if Path("/sys/module/gemcrypt/parameters/impl").read_text().strip() != impl:
                sys.exit(f"the module did not take the back end {impl}")
        for direction, ns in zip(setting.directions, turn(volume, setting, buffer, plain),
                                 strict=True):
            print(index, volume.name, direction, setting.sector_size,
                  ns * setting.sector_size / size)
        if volume.algorithm and setting == SETTINGS[0]:
            print(index, volume.name, "setkey", 0, time_setkey(volume))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]) << 20, sys.argv[3], sys.argv[4:])
