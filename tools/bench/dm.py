# SPDX-License-Identifier: GPL-2.0-only
"""Time real dm-crypt volumes in User-Mode Linux, and write build/bench-dm.tsv."""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from lab import cache, kbuild, kernels, uml, uml_source
from lab.guest import load_back_end
from lab.host import CHECKOUT, LabError, impls_here

from . import results
from .build import commit_label, made_at
from .dm_volumes import LOADS, OTHER, VOLUMES, Load
from .results import Key, Timings

# On a disk of 8 GiB or more, dm-integrity's journal has its full size. brd takes only what is used.
DISKS = f"brd.rd_nr={2 * len(VOLUMES)} brd.rd_size={16 << 20}"

# These let another commit's module be loaded beside ours.
RENAMES = (
    ("Kbuild", "gemcrypt.o", f"{OTHER}.o"),
    ("Kbuild", "gemcrypt-y", f"{OTHER}-y"),
    ("template.c", "strscpy(tmpl->base.name, name, sizeof(tmpl->base.name))",
     f'sprintf(tmpl->base.name, "{OTHER}-%s", name)'),
)

Turns = dict[tuple[str, str], list[float]]  # by label and direction, each round's nanoseconds


def measure(loads: Sequence[Load], rounds: int, mebibytes: int, impl: str,
            commit: str | None) -> tuple[Turns, list[str]]:
    """Return the turns, and the drivers that ran."""
    kernel = uml_source.kernel(kasan=False)
    ciphers = kbuild.build(kernel).modules
    if commit:
        tree = made_at(commit, f"KDIR={kernel.build}", "ARCH=um", edits=RENAMES)
        ciphers.append(tree / f"{OTHER}.ko")
    script = [*(load_back_end(impl, module.stem) for module in ciphers),
              f"python3 -m bench.dm_guest {rounds} {mebibytes} {len(ciphers)} "
              + " ".join(load.name for load in loads)]
    with cache.progress("timing the volumes"):
        output = uml.run(kernel, "\n".join(script),
                         modules=[*ciphers, *kbuild.build(kernel, "tools/bench/kmod").modules],
                         cmdline=f"{DISKS} mem={80 * mebibytes + 2048}M",
                         timeout=600 + rounds * mebibytes).output

    turns: Turns = defaultdict(list)
    for label, direction, ns in re.findall(r"^time (\S+) (\S+) (\S+)$", output, re.M):
        turns[label, direction].append(float(ns))
    return turns, list(dict.fromkeys(re.findall(r"^driver (\S+)$", output, re.M)))


def medians(turns: Turns, loads: Sequence[Load], impl: str) -> Timings:
    theirs = f"linux-{kernels.version(kernels.source('newest'))}"
    return {Key(volume.name, impl if volume.ours else theirs, direction, load.sector_size):
            median(turns[volume.name, direction])
            for load in loads for direction in load.directions for volume in VOLUMES}


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """Our speed over theirs in the same round: the median, and half of the middle half's range."""
    ratios = results.ratios(theirs, ours)
    quarter = len(ratios) // 4
    return f"{median(ratios):.2f} ±{(ratios[-1 - quarter] - ratios[quarter]) / 2:.2f}"


def row(name: str, columns: Iterable[Iterable[str]]) -> str:
    return f"{name:16}" + "".join(f"{' / '.join(column):>26}" for column in columns)


def report(turns: Turns, loads: Sequence[Load], commit: str | None) -> Iterator[str]:
    yield "Each cell is for writing / reading. The control is HCTR2, or for an AEAD AEGIS-128."
    yield "A ratio of speeds is the median of the rounds', and about half of them lie within the ±."
    yield "Tuned means without dm-crypt's workqueues and dm-integrity's journal."
    if commit:
        yield f"Over {commit}, the ciphers that are not ours meet themselves, and show the noise."
    for load in loads:
        yield f"\n{load.title}"
        yield row("", [["MB/s"], ["over the control"], *([[f"over {commit}"]] if commit else [])])
        for volume in VOLUMES:
            own = {direction: turns[volume.name, direction] for direction in load.directions}
            peers = [volume.control, *([volume._replace(twin=True).label] if commit else [])]
            yield row(volume.name, [
                [f"{1000 * load.sector_size / median(times):.0f}" for times in own.values()],
                *([ratio(own[direction], turns[peer, direction]) for direction in own]
                  for peer in peers)])
    yield "\nMicroseconds to set a key"
    for volume in VOLUMES:
        if volume.algorithm:
            yield row(volume.name, [[f"{turns[volume.name, 'setkey'][0] / 1000:.2f}"]])


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench-dm", description=__doc__)
    parser.add_argument("--rounds", type=int, default=40, choices=range(1, 100_000), metavar="N",
                        help="turns for each volume under each load (default 40)")
    parser.add_argument("--mebibytes", type=int, default=32, choices=range(4, 8193, 4), metavar="N",
                        help="how much each turn writes and reads, a multiple of 4 (default 32)")
    parser.add_argument("--load", action="append", choices=[load.name for load in LOADS],
                        help="only this load; may be repeated")
    parser.add_argument("--impl", default=impls_here()[-1], choices=impls_here(),
                        help="our back end; the peers always take the widest vectors")
    parser.add_argument("--against", metavar="COMMIT",
                        help="give every volume a twin, and ours that commit's module")
    options = parser.parse_args()

    loads = [load for load in LOADS if not options.load or load.name in options.load]
    commit = options.against and commit_label(options.against)
    turns, drivers = measure(loads, options.rounds, options.mebibytes, options.impl, commit)
    results.write(medians(turns, loads, options.impl), CHECKOUT / "build/bench-dm.tsv")
    print(results.cpu(), f"Drivers: {' '.join(drivers)}", *report(turns, loads, commit), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"bench-dm: {error}")
