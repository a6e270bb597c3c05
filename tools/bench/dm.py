# SPDX-License-Identifier: GPL-2.0-only
"""Time real dm-crypt volumes in User-Mode Linux, and write build/bench-dm.tsv."""

import argparse
import math
import re
import shlex
import sys
from collections.abc import Iterable, Iterator

from lab import cache, kbuild, kernels, uml, uml_source
from lab.host import CHECKOUT, LabError, impls_here

from . import results
from .build import commit_label, made_at
from .dm_volumes import SETTINGS, VOLUMES, Setting, Volume
from .results import Key, Timings

# On a disk of 8 GiB or more, dm-integrity's journal has its full size. brd takes only what is used.
DISK = f"brd.rd_nr=1 brd.rd_size={16 << 20}"
TITLES = ("Default, 4096 B", "Tuned, 4096 B", "Tuned, 512 B")
TIMING = re.compile(r"^(\d) (\S+) (\S+) (\d+) (\S+)$", re.M)


def measure(rounds: int, mebibytes: int, impl: str,
            commit: str | None) -> tuple[Timings, list[str]]:
    """Return the best nanoseconds for each sector and each setkey, and the drivers that ran.

    What was timed under the commit's module has @COMMIT after its implementation.
    """
    kernel = uml_source.kernel(kasan=False)
    [module] = kbuild.build(kernel).modules
    modules = {"": module}
    if commit:
        label = commit_label(commit)
        modules[f"@{label}"] = made_at(label, f"KDIR={kernel.build}", "ARCH=um") / "gemcrypt.ko"
    with cache.progress("timing the volumes"):
        output = uml.run(kernel, f"""
            modprobe gemcrypt
            python3 -m bench.dm_guest {rounds} {mebibytes} {impl} \\
                {shlex.join(map(str, modules.values()))}""",
            modules=[module, *kbuild.build(kernel, "tools/bench/kmod").modules],
            cmdline=f"{DISK} mem={3 * mebibytes + 512}M", timeout=600 * rounds).output

    theirs = f"linux-{kernels.version(kernel.build)}"
    impls = {volume.name: impl if volume.ours else theirs for volume in VOLUMES}
    timings: Timings = {}
    for index, name, direction, size, ns in TIMING.findall(output):
        key = Key(name, impls[name] + list(modules)[int(index)], direction, int(size))
        timings[key] = min(timings.get(key, math.inf), float(ns))
    return timings, list(dict.fromkeys(re.findall(r"^driver (\S+)$", output, re.M)))


def row(name: str, columns: Iterable[str]) -> str:
    return f"{name:16}" + "".join(f"{column:>16}" for column in columns)


def report(timings: Timings) -> Iterator[str]:
    ns = {(key.name, key.impl.partition("@")[2], *key[2:]): value for key, value in timings.items()}

    def speeds(name: str, setting: Setting, commit: str = "") -> list[float]:
        size = setting.sector_size
        return [1000 * size / ns[name, commit, d, size] for d in setting.directions]

    def ratio(ours: list[float], theirs: list[float]) -> str:
        return " / ".join(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))

    def cells(volume: Volume) -> Iterator[str]:
        for setting in SETTINGS:
            own = speeds(volume.name, setting)
            yield " / ".join(f"{speed:.0f}" for speed in own)
            yield ratio(own, speeds("AEGIS-128" if volume.record_size else "HCTR2", setting))
        if volume.algorithm:
            yield f"{ns[volume.name, '', 'setkey', 0] / 1000:.2f}"

    yield "Each cell is for writing / reading: MB/s, then speed over HCTR2's, or for an AEAD over"
    yield "AEGIS-128's. Tuned means without dm-crypt's workqueues and dm-integrity's journal."
    yield row("", [*(cell for title in TITLES for cell in (title, "ratio")), "setkey, us"])
    for volume in VOLUMES:
        yield row(volume.name, cells(volume))

    for commit in {commit for _, commit, _, _ in ns if commit}:
        yield f"\nSpeed over that of commit {commit}. The rows that are not ours show the noise."
        yield row("", TITLES)
        for volume in VOLUMES:
            yield row(volume.name, (ratio(speeds(volume.name, setting),
                                          speeds(volume.name, setting, commit))
                                    for setting in SETTINGS))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench-dm", description=__doc__)
    parser.add_argument("--rounds", type=int, default=8, choices=range(1, 100_000), metavar="N",
                        help="turns for each volume (default 8)")
    parser.add_argument("--mebibytes", type=int, default=256, choices=range(4, 8193, 4),
                        metavar="N",
                        help="how much each turn writes and reads, a multiple of 4 (default 256)")
    parser.add_argument("--impl", default=impls_here()[-1], choices=impls_here(),
                        help="our back end; the peers always take the widest vectors")
    parser.add_argument("--against", metavar="COMMIT",
                        help="time every volume under that commit's module too")
    options = parser.parse_args()

    timings, drivers = measure(options.rounds, options.mebibytes, options.impl, options.against)
    results.write(timings, CHECKOUT / "build/bench-dm.tsv")
    print(results.cpu(), f"Drivers: {' '.join(drivers)}", *report(timings), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"bench-dm: {error}")
