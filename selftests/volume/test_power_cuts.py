# SPDX-License-Identifier: GPL-2.0-only
"""Cut the power at every write of each command that writes.

gemcrypt-rescue reads the image of every cut.  A guest, which is slower, opens some of them.
"""

import itertools
import random
import struct
import subprocess

import pytest

from shared import volumes

FLUSH, FUA, MARK = 1, 2, 8


def writes(log):
    """Yield the flags, offset and data of each entry in dm-log-writes' log."""
    count, unit = struct.unpack_from("<16xQI", log)
    at = unit
    for _ in range(count):
        sector, sectors, flags = struct.unpack_from("<QQQ", log, at)
        size = 0 if flags & MARK else sectors * unit
        yield flags, sector * unit, log[at + unit:at + unit + size]
        at += unit + size


def cuts(image, log, unit):
    """Yield the disk after each write, and with a random part of what had not been flushed."""
    choose = random.Random(7).random
    image, flushed, cached = bytearray(image), image, []
    for flags, offset, data in writes(log):
        if flags & FLUSH:
            flushed, cached = bytes(image), []
        if not data:
            continue
        image[offset:offset + len(data)] = data
        cached += [(offset + at, data[at:at + unit]) for at in range(0, len(data), unit)]
        torn = bytearray(flushed)
        for at, block in cached:
            if choose() < 0.5:
                torn[at:at + len(block)] = block
        yield bytes(torn)
        yield bytes(image)
        if flags & FUA:
            flushed = flushed[:offset] + data + flushed[offset + len(data):]


def judge(name, image, expected):
    """Have rescue read an image.  Return what tells this cut's outcome from others'."""
    done = subprocess.run([volumes.tools() / "gemcrypt-rescue", "--skip-unreadable", "--key-file",
                           image.with_name("passphrase"), image, "-"],
                          capture_output=True, check=False)
    if name in ("resize", "nc1disk"):
        assert done.returncode == 0 or name == "nc1disk", done.stderr
        assert done.stdout == expected.ljust(len(done.stdout), b"\0")
    elif name == "format":
        # Unless it says that it is unfinished, it must be whole.
        assert (b"cut short" in done.stderr or done.returncode == 1
                or (done.returncode, done.stdout) == (0, expected)), done.stderr
    elif name == "reencrypt":
        assert (done.returncode, done.stdout) == (0, expected), done.stderr
        return len(expected), b"reencrypt-v1" in image.read_bytes()[:1 << 15], done.stderr
    elif name == "erase" or done.returncode == 0:
        assert done.stdout == expected
    return len(done.stdout), done.returncode, done.stderr.count(b"\n") > 0


@pytest.mark.parametrize(("series", "each"), [
    ("user-mode", 1), pytest.param("5.10", 1000, marks=pytest.mark.slow)])
def test_power_cuts(run, tmp_path, series, each):
    run(series, "./logged.sh")
    (tmp_path / "cuts").mkdir()
    for name in ("format", "resize", "nc1disk", "erase", "repair", "reencrypt"):
        before, log, expected = ((tmp_path / f"{name}.{kind}").read_bytes()
                                 for kind in ("img", "log", "plaintext"))
        seen = {}
        images = cuts(before, log, 512 if name == "reencrypt" else 4096)
        for number, (image, _) in enumerate(itertools.groupby(images)):
            (cut := tmp_path / "cut").write_bytes(image)
            outcome = judge(name, cut, expected)
            seen[outcome] = seen.get(outcome, 0) + 1
            if seen[outcome] <= each or number % 16 == 8 or name == "reencrypt":
                cut.rename(tmp_path / f"cuts/{name}-{number}")
                (tmp_path / f"cuts/{name}-{number}.size").write_text(str(outcome[0]))
        print(name, seen)
        assert len(seen) > 1
        if name == "resize":
            assert len({size for size, _, _ in seen}) == 2
    run("user-mode", "./after-cut.sh")
