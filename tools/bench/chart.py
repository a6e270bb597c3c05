# SPDX-License-Identifier: GPL-2.0-only
"""Draw the 4096-byte times of either benchmark: `python3 -m bench.chart build/bench-dm.tsv`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from model import aead

from . import results
from .dm_volumes import VOLUMES
from .results import Key, Timings

NATIVE_GROUPS = {
    "Sector ciphers": ["xts", "kohinoor", "daryainoor-128", "daryainoor-256", "hctr2"],
    "AEADs": ["aegis128", "gcm", *aead.SCHEMES],
}
DM_GROUPS = {
    "Sector ciphers": [volume.name for volume in VOLUMES if not volume.record_size],
    "AEADs, with dm-integrity's journal": [v.name for v in VOLUMES if v.record_size],
}
OURS, THEIRS = "#1f6fb2", "#9aa3ab"
LEFT, WIDTH, ROW = 230, 600, 24
DM_COLUMNS = {"sequence-write": "write, in sequence", "scattered-write": "write, scattered",
              "sequence-read": "read, in sequence", "scattered-read": "read, scattered"}


class Layout(NamedTuple):
    title: str
    groups: dict[str, list[str]]
    directions: tuple[str, ...]
    impls: list[str]


def layout(timings: Timings) -> Layout:
    columns = tuple(name for name in DM_COLUMNS if any(key.direction == name for key in timings))
    if columns:
        return Layout("dm-crypt on a RAM disk: default settings, 4096-byte sectors, one core, GB/s",
                      DM_GROUPS, columns, sorted({key.impl for key in timings}))
    return Layout("4096-byte messages on one core, in GB/s", NATIVE_GROUPS, ("encrypt",),
                  [results.best_impl(timings), *results.peers(timings)[-1:]])


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def shapes(timings: Timings, plan: Layout) -> Iterator[str]:
    speeds = {key: 4096 / ns for key, ns in timings.items()
              if key.size == 4096 and key.direction in plan.directions and key.impl in plan.impls}
    if not speeds:
        sys.exit("nothing to draw: time the load sequence or scattered")
    column = WIDTH // len(plan.directions)
    scale = (column - 45) / max(speeds.values())
    yield text(12, 24, plan.title, 'font-weight="bold"')
    for index, direction in enumerate(plan.directions):
        yield text(LEFT + index * column, 44, DM_COLUMNS.get(direction, direction))
    y = 36
    for title, names in plan.groups.items():
        y += ROW
        yield text(12, y - 4, title, 'font-style="italic"')
        for name, impl in ((n, i) for n in names for i in plan.impls
                           if Key(n, i, plan.directions[0], 4096) in speeds):
            yield text(LEFT - 8, y + 15, f"{name} ({impl})", 'text-anchor="end"')
            for index, direction in enumerate(plan.directions):
                x, speed = LEFT + index * column, speeds[Key(name, impl, direction, 4096)]
                yield (f'<rect x="{x}" y="{y + 2}" width="{speed * scale:.0f}" height="{ROW - 6}" '
                       f'fill="{THEIRS if impl.startswith("linux-") else OURS}"/>')
                yield text(x + speed * scale + 6, y + 15, f"{speed:.2f}")
            y += ROW


def chart(timings: Timings) -> str:
    plan = layout(timings)
    height = 48 + ROW * sum(1 + len(names) for names in plan.groups.values())
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>', *shapes(timings, plan), "</svg>"])


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit("usage: python3 -m bench.chart FILE, which 'make bench' or 'make bench-dm' wrote")
    print(chart(results.read(Path(sys.argv[1]))))
