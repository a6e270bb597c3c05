# SPDX-License-Identifier: GPL-2.0-only
"""Run selftests/stress in a guest with two CPUs."""

import hashlib
import re
from pathlib import Path

from lab import cache, vm
from lab.guest import Result, blank_disk, load_back_end
from lab.host import CHECKOUT, LabError, run
from lab.kernels import Kernel
from shared import writer

SOURCES = CHECKOUT / "selftests/stress"
CUT_VOLUMES = ("kohinoor", "daryainoor", "kc-xaes")


def _programs() -> Path:
    def build(out: Path) -> None:
        for source in SOURCES.glob("*.c"):
            run(["gcc", "-O2", "-Wall", "-Werror", "-static", "-pthread", "-o", out / source.stem,
                 source])

    return cache.fixture("stress-programs", sorted(SOURCES.glob("*.[ch]")), build,
                         "building the stress tests' programs")


def _prologue(impl: str, seed: int) -> str:
    return f"""
        export SEED={seed} PATH={_programs()}:$PATH
        modprobe -q aesni_intel || true
        {load_back_end(impl)}
        modprobe -a dm-crypt dm-integrity
    """


def dm_crypt(kernel: Kernel, impl: str, seed: int) -> Result:
    """Run dm-crypt.sh, and raise LabError unless it passes."""
    with cache.scratch() as work:
        # The swap test has to fill the memory, so there is little of it.
        result = vm.run(kernel, _prologue(impl, seed) + "selftests/stress/dm-crypt.sh", cpus=2,
                        memory=224, disks=[blank_disk(work / "disk", 512)], timeout=3600)
    result.tap.check()
    return result


def power_cut(kernel: Kernel, impl: str, seed: int) -> int:
    """Kill a guest as it writes, and return how many synced files the next one found intact."""
    script = _prologue(impl, seed) + "selftests/stress/power-cut.sh "
    volumes = " ".join(CUT_VOLUMES)
    with cache.scratch() as work:
        disks = [blank_disk(work / "disk", 128)]
        before = vm.run(kernel, f"{script}before {volumes}", cpus=2, disks=disks,
                        kill_on=writer.READY)
        after = vm.run(kernel, f"{script}after {volumes}", cpus=2, disks=disks)
    return survivors(before, after, len(CUT_VOLUMES), seed)


def survivors(before: Result, after: Result, volumes: int, seed: int) -> int:
    """Count the files that writer.py synced.  Raise LabError unless each has its SHA-256 after."""
    recovered = len(re.findall(r"EXT4-fs \(dm-\d+\): recovery complete", after.console))
    if recovered != volumes:
        raise LabError(f"{recovered} file systems replayed their journal:\n{after.console}")
    synced = re.findall(r"^synced (\S+)\n", before.output, re.MULTILINE)
    if len(synced) < volumes * writer.LEAST_FILES:
        raise LabError(f"too few files were synced:\n{before.output}")
    for path in synced:
        digest = hashlib.sha256(writer.content(seed, path)).hexdigest()
        if f"{digest}  {path}\n" not in after.output:
            raise LabError(f"{path} was synced, but is lost or changed:\n{after.output}")
    return len(synced)
