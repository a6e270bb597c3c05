# SPDX-License-Identifier: GPL-2.0-only
"""Draw the manual's chart: `python3 -m bench.chart build/bench.tsv > Documentation/speed.svg`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from model import aead

from . import results
from .results import Key, Timings

GROUPS = {
    "Sector ciphers": ["xts", "kohinoor", "daryainoor-128", "daryainoor-256", "hctr2"],
    "AEADs": ["aegis128", "gcm", *aead.SCHEMES],
}
OURS, THEIRS = "#1f6fb2", "#9aa3ab"
LEFT, BAR, ROW = 230, 380, 24


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def shapes(timings: Timings) -> Iterator[str]:
    impls = [results.best_impl(timings), *results.peers(timings)[-1:]]
    speeds = {key[:2]: 4096 / ns for key, ns in timings.items()
              if key == Key(key.name, key.impl, "encrypt", 4096) and key.impl in impls}
    yield text(12, 24, "Encrypting 4096-byte messages on one core, in GB/s", 'font-weight="bold"')
    y = 36
    for title, names in GROUPS.items():
        y += ROW
        yield text(12, y - 4, title, 'font-style="italic"')
        for name, impl in ((n, i) for n in names for i in impls if (n, i) in speeds):
            width = BAR * speeds[name, impl] / max(speeds.values())
            yield text(LEFT - 8, y + 15, f"{name} ({impl})", 'text-anchor="end"')
            yield (f'<rect x="{LEFT}" y="{y + 2}" width="{width:.0f}" height="{ROW - 6}" '
                   f'fill="{OURS if impl == impls[0] else THEIRS}"/>')
            yield text(LEFT + width + 6, y + 15, f"{speeds[name, impl]:.1f}")
            y += ROW


def chart(timings: Timings) -> str:
    height = 48 + ROW * sum(1 + len(names) for names in GROUPS.values())
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + BAR + 50}" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>', *shapes(timings), "</svg>"])


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit("usage: python3 -m bench.chart build/bench.tsv (which 'make bench' writes)")
    print(chart(results.read(Path(sys.argv[1]))))
