# SPDX-License-Identifier: GPL-2.0-only
"""Images with random damage, under AddressSanitizer and UBSan.  SEED and CASES choose them.

The kernel draws the images' nonces, so a seed repeats its cases for as long as they stay cached.
"""

import os
import random
import re
import resource
import subprocess

import pytest

from lab.host import run
from rescue.rescue_desk import FAILED, INCOMPLETE, WRONG_KEY
from rescue_files import archives
from rescue_files.workbench import PROGRAM, by_the_kernel
from shared import volumes
from shared.seeds import SEED

CASES = int(os.environ.get("CASES") or 40)
CRASHED = 99
MAX_OUTPUT = 64 << 20  # a damaged size can ask for gigabytes of zeros
# The program forbids tracing, without which only root can look for leaks.
ENVIRONMENT = {"ASAN_OPTIONS": f"exitcode={CRASHED}:allocator_may_return_null=1:"
                               f"detect_leaks={int(os.geteuid() == 0)}",
               "UBSAN_OPTIONS": f"exitcode={CRASHED}"}


def targets(bench):
    """Return the offsets of the words that are not zero, in each kind of metadata."""
    run(["e2image", "-r", "image", "metadata"], bench.path)
    data, image = (bench.path / "metadata").read_bytes(), bench.image.read_bytes()
    size = 1024 << data[1024 + 24]
    tables = [range(int(first) * size, (int(last) + 1) * size) for first, last in re.findall(
        r"Inode table at (\d+)-(\d+)", run(["dumpe2fs", bench.image]))]
    kinds = {"superblock": [], "inodes": [], "other": [], "keys": []}
    for start in range(0, len(data), 1024):
        if data[start:start + 1024].strip(b"\0\xff"):
            kind = ("superblock" if start < max(2 * size, 3072) else
                    "inodes" if any(start in table for table in tables) else "other")
            kinds[kind] += [at for at in range(start, start + 1024, 4) if any(data[at:at + 4])]
    # The fscrypt tool's files start with a name in hex.
    for found in re.finditer(rb"\n[\x10\x20][0-9a-f]{16}", image):
        kinds["keys"] += range(found.start(), found.start() + 200, 4)
    return [offsets for offsets in kinds.values() if offsets]


def without_targets(members):
    """ext4 has no checksum for a link's block, any more than for a file's."""
    return {name: member._replace(target="") for name, member in members.items()}


def limit_output():
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_OUTPUT, MAX_OUTPUT))


@pytest.mark.parametrize("layout", ["1k-inline", "1k-blockmap", "2k-bigalloc", "home"])
def test_random_damage(bench, layout):
    bench.take(layout)
    guarded = layout == "2k-bigalloc"
    if layout == "home":
        bench.debugfs("feature -metadata_csum")
    bench.put("passphrase", b"first")
    key = ["--key-file=passphrase"] if layout == "home" else ["--master-key-file=key"]
    top = "private" if layout == "home" else "113-113-3-0"
    program, kinds, image = volumes.sanitized() / PROGRAM, targets(bench), bench.image.read_bytes()
    statuses = set()

    for case in range(CASES):
        rng = random.Random(f"{SEED} {layout} {case}")
        kind = rng.choice(kinds)
        offsets = rng.choices(kind, k=1 + rng.randrange(1 + len(kind) // 50) % 60)
        for offset in offsets:
            at = rng.randrange(4)
            bench.patch(*rng.choice([
                (offset + at, bytes([image[offset + at] ^ 1 << rng.randrange(8)])),
                (offset + at, rng.randbytes(1)), (offset, rng.choice([bytes(4), b"\xff" * 4])),
                (offset, image[(other := rng.choice(kind)):other + 4])]))
        arguments = rng.choice([[*key, "image", top, "-"], [*key, "image", "/", "-"]] * 2
                               + [["--list", "image"]])
        with (bench.path / "out").open("wb") as out:
            done = subprocess.run([program, *arguments], cwd=bench.path, env=ENVIRONMENT,
                                  stdout=out, stderr=subprocess.PIPE, preexec_fn=limit_output,
                                  timeout=300, check=False)
        output = (bench.path / "out").read_bytes()
        where = f"SEED={SEED}, case {case}: {done.stderr[-6000:].decode(errors='replace')}"
        assert done.returncode in (0, FAILED, WRONG_KEY, INCOMPLETE), where
        if "-" in arguments and done.returncode in (0, INCOMPLETE):
            saved = archives.read(output)
            # With checksums, no damage to what was read may pass for success.
            if guarded and done.returncode == 0:
                assert without_targets(saved) == without_targets(
                    archives.under(by_the_kernel(layout), top)), where
        else:
            assert "--list" in arguments or len(output) in (0, MAX_OUTPUT), where
        statuses.add(done.returncode)
        for offset in offsets:
            bench.patch(offset, image[offset:offset + 4])
    assert INCOMPLETE in statuses
