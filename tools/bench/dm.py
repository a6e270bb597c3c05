# SPDX-License-Identifier: GPL-2.0-only
"""Time real dm-crypt volumes in User-Mode Linux, and write build/bench-dm.tsv."""

import argparse
import re
import sys
from collections.abc import Iterator

from lab import cache, kbuild, kernels, uml, uml_source
from lab.host import CHECKOUT, LabError

from . import results
from .dm_volumes import SECTOR_SIZES, TURN_BYTES, VOLUMES, Volume
from .results import Key, Timings

DIRECTIONS = ("write", "read")
DISKS = f"brd.rd_nr={len(VOLUMES) * len(SECTOR_SIZES)} brd.rd_size={2 * TURN_BYTES >> 10}"


def measure(rounds: int, impl: str) -> tuple[Timings, list[str]]:
    """Return nanoseconds for each sector and each setkey, and the drivers that ran."""
    kernel = uml_source.kernel(kasan=False)
    modules = kbuild.build(kernel).modules + kbuild.build(kernel, "tools/bench/kmod").modules
    with cache.progress("timing the volumes"):
        output = uml.run(kernel, f"""
            modprobe gemcrypt impl={impl}
            python3 -m bench.dm_guest {rounds}
            echo "impl $(</sys/module/gemcrypt/parameters/impl)"
            cat /proc/crypto""", modules=modules, cmdline=DISKS).output

    [ours] = re.findall(r"^impl (\w+)$", output, re.M)
    theirs = f"linux-{kernels.version(kernel.build)}"
    impls = {volume.name: ours if volume.ours else theirs for volume in VOLUMES}
    timings = {Key(name, impls[name], direction, int(size)): float(ns) for name, direction, size, ns
               in re.findall(r"^(\S+) (write|read|setkey) (\d+) (\S+)$", output, re.M)}
    in_use = re.findall(r"^name +: (\S+)\ndriver +: (\S+)\n.*\n.*\nrefcnt +: (?!1\n)", output, re.M)
    return timings, [driver for volume in VOLUMES for name, driver in in_use
                     if name == volume.algorithm]


def report(timings: Timings) -> Iterator[str]:
    ns = {(key.name, key.direction, key.size): value for key, value in timings.items()}

    def cells(volume: Volume, size: int) -> list[str]:
        peer = "AEGIS-128" if volume.record_size else "HCTR2"
        return [" / ".join(f"{1000 * size / ns[volume.name, d, size]:.0f}" for d in DIRECTIONS),
                " / ".join(f"{ns[peer, d, size] / ns[volume.name, d, size]:.2f}"
                           for d in DIRECTIONS)]

    def row(name: str, columns: list[str]) -> str:
        return f"{name:16}" + "".join(f"{column:>15}" for column in columns)

    yield "Each cell is for writing / reading. A ratio is speed over HCTR2's, or for an AEAD over"
    yield "AEGIS-128's. FPU sections cost nothing in this kernel, and dm-integrity has no journal."
    yield row("", [*(title for size in SECTOR_SIZES for title in (f"MB/s, {size} B", "ratio")),
                   "setkey, us"])
    for volume in VOLUMES:
        setkey = [f"{ns[volume.name, 'setkey', 0] / 1000:.2f}"] if volume.algorithm else []
        speeds = [cell for size in SECTOR_SIZES for cell in cells(volume, size)]
        yield row(volume.name, speeds + setkey)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench-dm", description=__doc__)
    parser.add_argument("--rounds", type=int, default=100, choices=range(1, 100_000), metavar="N",
                        help="turns for each volume (default 100)")
    parser.add_argument("--impl", default="widest",
                        choices=("widest", "aesni_sse", "aesni", "vaes_avx2", "vaes_avx512"),
                        help="our back end; the peers always take the widest vectors")
    options = parser.parse_args()

    timings, drivers = measure(options.rounds, options.impl)
    results.write(timings, CHECKOUT / "build/bench-dm.tsv")
    print(results.cpu(), f"Drivers: {' '.join(drivers)}", *report(timings), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"bench-dm: {error}")
