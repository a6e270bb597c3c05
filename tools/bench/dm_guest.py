# SPDX-License-Identifier: GPL-2.0-only
"""The half of "make bench-dm" that runs in the guest.

    python3 -m bench.dm_guest ROUNDS MEBIBYTES COPIES LOAD...

COPIES is 2 if each volume is to have a twin, and otherwise 1. Each measurement is a line: "time",
a volume's label, a direction, and the nanoseconds for one sector or one setkey.
"""

import fcntl
import mmap
import os
import random
import re
import struct
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from time import perf_counter_ns

from model import gem

from .dm_volumes import LOADS, OTHER, VOLUMES, Load, Volume

REQUEST = 4 << 20  # User-Mode Linux is slow to make a system call
# Larger than a CPU's cache. Each scattered page is a mapping on the host, which allows only 65,530.
POOL = 192 << 20
PLAIN = random.randbytes(REQUEST)
IN_USE = r"^name +: {}\ndriver +: (\S+)\n.*\n.*\nrefcnt +: (?!1\n)"

DM_DEV_SUSPEND, DM_SUSPEND_FLAG = 0xc138fd06, 2
DM_IOCTL = struct.Struct("3I 4I I 2I Q 128s 136x")


def run(*command: str) -> None:
    subprocess.run(command, check=True)


@contextmanager
def mapped(name: str, size: int, target: str) -> Iterator[str]:
    run("dmsetup", "create", name, "--table", f"0 {size // 512} {target}")
    yield f"/dev/mapper/{name}"
    run("dmsetup", "remove", name)


def suspend(name: str, flags: int) -> None:
    """Suspend a device or, with no flags, resume it. To start dmsetup takes as long as a turn."""
    with open("/dev/mapper/control", "rb") as control:
        fcntl.ioctl(control, DM_DEV_SUSPEND,
                    DM_IOCTL.pack(4, 0, 0, DM_IOCTL.size, 0, 0, 0, flags, 0, 0, 0, name.encode()))


def requests(scattered: bool) -> Iterator[memoryview]:
    """Return an endless supply of buffers that hold PLAIN, and that are not in the cache."""
    pool = memoryview(mmap.mmap(-1, POOL, flags=mmap.MAP_PRIVATE))
    # The kernel hands out its pages in the order in which they are first touched.
    pages = list(range(0, POOL, mmap.PAGESIZE))
    if scattered:
        random.shuffle(pages)
    for at in pages:
        pool[at] = 1
    buffers = [pool[at:at + REQUEST] for at in range(0, POOL, REQUEST)]
    for buffer in buffers:
        buffer[:] = PLAIN
    return cycle(buffers)


class Subject:
    """An open volume, on a RAM disk of its own."""

    def __init__(self, stack: ExitStack, number: int, volume: Volume, load: Load,
                 supply: Iterator[memoryview], turn_size: int) -> None:
        self.volume, self.load, self.disk = volume, load, f"/dev/ram{number}"
        self.tags = f"tags{number}"
        size = 2 * turn_size + 4 * REQUEST if load.ext4 else turn_size
        self.path = stack.enter_context(mapped(f"data{number}", size, self.target(stack, size)))

        # This gives every sector its tag, and has the RAM disk take its memory.
        fd = os.open(self.path, os.O_WRONLY | os.O_DIRECT)
        for request in islice(supply, size // REQUEST):
            os.write(fd, request)
        os.fsync(fd)
        os.close(fd)
        self.check_disk()

        if load.ext4:
            place = f"/tmp/mount{number}"
            run("mkfs.ext4", "-qF", "-b4096", "-Elazy_itable_init=0,lazy_journal_init=0", self.path)
            run("mount", "--mkdir", self.path, place)
            stack.callback(run, "umount", place)
            self.path = f"{place}/file"

    def target(self, stack: ExitStack, size: int) -> str:
        volume, load, disk = self.volume, self.load, self.disk
        if not volume.algorithm:
            return f"linear {disk} 0"
        options = [f"sector_size:{load.sector_size}"]
        if load.tuned:
            options.append("no_read_workqueue")
        if load.tuned or volume.record_size:  # as gemcrypt-volume's format has it
            options.append("no_write_workqueue")
        if volume.record_size:
            # The kernel formats a blank superblock. Mode D has no journal, and J has one.
            with open(disk, "r+b") as file:
                file.write(bytes(4096))
            disk = stack.enter_context(mapped(
                self.tags, size, f"integrity {disk} 0 {volume.record_size} {'JD'[load.tuned]} 2 "
                                 f"block_size:{load.sector_size} fix_padding"))
            options.append(f"integrity:{volume.record_size}:aead")
        prefix = f"{OTHER}-" if volume.ours and volume.twin else ""
        cipher = f"capi:{prefix}{volume.algorithm}-{'random' if volume.record_size else 'plain64'}"
        return f"crypt {cipher} {volume.key.hex()} 0 {disk} 0 {len(options)} {' '.join(options)}"

    def check_disk(self) -> None:
        """What lies under the volume must be ciphertext and, for GEM, the model's."""
        volume, first = self.volume, PLAIN[:self.load.sector_size]
        with open(self.disk, "rb") as file:
            raw = file.read(len(first))
        cipher = volume.algorithm.partition("(")[0]
        if (raw == first) == bool(cipher) or (
                cipher in gem.NAMES and raw != gem.encrypt(cipher, volume.key, bytes(32), first)):
            sys.exit(f"{volume.label} did not store what it should")
        for driver in re.findall(IN_USE.format(re.escape(volume.algorithm)),
                                 Path("/proc/crypto").read_text(), re.M):
            print("driver", driver)

    def turn(self, source: list[memoryview], destination: list[memoryview]) -> tuple[int, int]:
        """Write from some buffers, and read that back into others. Return both times."""
        journalled = self.volume.record_size and not self.load.tuned
        fd = os.open(self.path,
                     os.O_RDWR | (os.O_CREAT | os.O_TRUNC if self.load.ext4 else os.O_DIRECT))
        start = perf_counter_ns()
        done = sum(os.write(fd, request) for request in source)
        os.fsync(fd)
        # A suspend empties the journal, which would otherwise happen in another volume's turn.
        if journalled:
            suspend(self.tags, DM_SUSPEND_FLAG)
        writing = perf_counter_ns() - start
        if journalled:
            suspend(self.tags, 0)

        os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
        for request in destination:
            request[:8] = request[-8:] = bytes(8)
        start = perf_counter_ns()
        done += sum(os.preadv(fd, [request], at)
                    for request, at in zip(destination, count(0, REQUEST), strict=False))
        reading = perf_counter_ns() - start
        os.close(fd)
        if done != 2 * len(source) * REQUEST or not all(map(PLAIN.startswith, destination)):
            sys.exit(f"{self.volume.label} did not read back what was written")
        return writing, reading


def time_load(load: Load, supply: Iterator[memoryview], rounds: int, size: int,
              copies: int) -> None:
    numbers = count()
    with ExitStack() as stack:
        groups = [[Subject(stack, next(numbers), volume._replace(twin=bool(copy)), load, supply,
                           size) for copy in range(copies)] for volume in VOLUMES]
        for _ in range(rounds):
            # Twins stay together, and no volume always follows the same one.
            random.shuffle(groups)
            for subject in (each for group in groups for each in random.sample(group, copies)):
                times = subject.turn(*(list(islice(supply, size // REQUEST)) for _ in range(2)))
                for direction, ns in zip(load.directions, times, strict=True):
                    print("time", subject.volume.label, direction, ns * load.sector_size / size)


def time_setkey(volume: Volume) -> None:
    run("modprobe", "time_setkey", f"algorithm={volume.algorithm}", f"key_size={volume.key_size}",
        f"is_aead={int(bool(volume.record_size))}")
    print("time", volume.label, "setkey",
          int(Path("/sys/module/time_setkey/parameters/ns").read_text()))
    run("rmmod", "time_setkey")


def main(rounds: int, size: int, copies: int, names: list[str]) -> None:
    # First, while the kernel's free memory is still in order
    supplies = [requests(scattered) for scattered in (False, True)]
    for load in LOADS:
        if load.name in names:
            time_load(load, supplies[load.scattered], rounds, size, copies)
    for volume in VOLUMES:
        if volume.algorithm:
            time_setkey(volume)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]) << 20, int(sys.argv[3]), sys.argv[4:])
