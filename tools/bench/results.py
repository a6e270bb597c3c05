# SPDX-License-Identifier: GPL-2.0-only
"""Timings: taking them, checking what was timed, and bench.tsv."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lab.host import LabError, run

from . import answers

HEADER = "name\timplementation\tdirection\tbytes\tns"
SIZES = (32, 64, 512, 1024, 4096, 16384, 65536)
DIRECTIONS = ("encrypt", "decrypt")
COLD = ("sequence", "random")  # encryption of messages that are in no cache, in that order


class Key(NamedTuple):
    name: str
    impl: str
    direction: str
    size: int


Timings = dict[Key, float]
Turns = dict[Key, list[float]]  # for each round, with 0 where the subject sat out


def measure(command: Sequence[str | Path], rounds: int, aad: int, sizes: Sequence[int],
            widest: str = "") -> Turns:
    """Nanoseconds for each message, for each setkey and port limit, and for one "cycle"."""
    turns = {}
    for line in run([*command, widest, *map(str, (rounds, aad, *sizes))]).splitlines():
        name, impl, direction, size, crc, *times = line.split()
        if direction in DIRECTIONS and int(crc) != answers.crc(name, aad, int(size)):
            raise LabError(f"{name} on {impl} disagrees with the model at {size} bytes")
        turns[Key(name, impl, direction, int(size))] = list(map(float, times))
    return turns


def best(turns: Turns) -> Timings:
    """Interruptions drop out of the best turn."""
    return {key: min(filter(None, times)) for key, times in turns.items()}


def ratios(these: Sequence[float], those: Sequence[float]) -> list[float]:
    """Compare round by round. On a busy machine, two best turns differ by luck."""
    return sorted(a / b for a, b in zip(these, those, strict=True) if a and b)


def cpu() -> str:
    found = re.findall(r"^(?:Model name|CPU family|Model): *(.*)", run(["lscpu"]), re.M)
    return f"CPU (name, family, model): {', '.join(found)}"


def write(timings: Timings, path: Path) -> None:
    rows = ["\t".join(map(str, (*key, ns))) for key, ns in timings.items()
            if key.direction != "ports" and key.size in SIZES]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([HEADER, *rows]) + "\n")


def read(path: Path) -> Timings:
    header, *lines = path.read_text().splitlines()
    if header != HEADER:
        raise LabError(f"{path} was not written by 'make bench' or 'make bench-dm'")
    return {Key(name, impl, direction, int(size)): float(ns)
            for name, impl, direction, size, ns in map(str.split, lines)}


def best_impl(timings: Timings) -> str:
    """Our fastest back end comes first."""
    return next(iter(timings)).impl


def peers(timings: Timings) -> list[str]:
    """The kernels, oldest first."""
    return list(dict.fromkeys(key.impl for key in timings if key.impl.startswith("linux-")))


def is_aead(timings: Timings, name: str) -> bool:
    return any(key.name == name and key.size == 32 and key.direction in DIRECTIONS
               for key in timings)
