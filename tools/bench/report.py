# SPDX-License-Identifier: GPL-2.0-only
"""The tables that 'make bench' prints."""

from collections.abc import Iterator
from statistics import median

from . import results
from .results import COLD, DIRECTIONS, Key, Timings, Turns, is_aead, peers

RATIO_SIZES = {False: (64, 512, 1024, 4096, 16384, 65536),
               True: (32, 512, 1024, 4096, 16384, 65536)}
COLD_SIZES = (512, 4096, 65536)


def subjects(timings: Timings) -> list[tuple[str, str]]:
    return list(dict.fromkeys(key[:2] for key in timings if key.direction in DIRECTIONS))


def row(name: str, impl: str, cells: list[str]) -> str:
    return f"{name:16}{impl:21}" + "".join(f"{cell:>13}" for cell in cells)


def ratios(timings: Timings, peer: str, aead: bool) -> Iterator[str]:
    yield (f"\nTime over that of {peer}'s GCM with its key already set (lower is better)" if aead
           else f"\nSpeed over that of {peer}'s HCTR2 (higher is better)")
    yield row("", "", [f"{size} B" for size in RATIO_SIZES[aead]])
    for name, impl in subjects(timings):
        if is_aead(timings, name) != aead:
            continue
        cells = []
        for size in RATIO_SIZES[aead]:
            times = [timings[Key(name, impl, d, size)]
                     / timings[Key("gcm" if aead else "hctr2", peer, d, size)] for d in DIRECTIONS]
            cells.append("/".join(f"{t if aead else 1 / t:.{2 if t < 9.9 or not aead else 0}f}"
                                  for t in times))
        yield row(name, impl, cells)


def absolute(timings: Timings) -> Iterator[str]:
    cycle = timings[Key("cycle", "-", "-", 0)]
    sizes = sorted({key.size for key in timings if key.size >= 4096})
    yield f"\nEncryption in cycles per byte, with the clock measured at {1 / cycle:.2f} GHz"
    yield row("", "", ["GB/s, 4096 B", *(f"{size} B" for size in sizes), "setkey, us"])
    for name, impl in subjects(timings):
        times = {size: timings[Key(name, impl, "encrypt", size)] for size in sizes}
        setkey = [f"{ns / 1000:.2f}" for key, ns in timings.items()
                  if key[:3] == (name, impl, "setkey")]
        cycles = [f"{ns / cycle / size:.2f}" for size, ns in times.items()]
        yield row(name, impl, [f"{4096 / times[4096]:.2f}", *cycles, *setkey])


def ports(timings: Timings) -> Iterator[str]:
    limits = {key: ns for key, ns in timings.items() if key.direction == "ports"}
    if limits:
        yield "\nAgainst the same arithmetic with no dependencies, in ns for 4096 bytes"
        yield row("", "", ["measured", "port limit", "ratio"])
    for key, limit in limits.items():
        ns = timings[key._replace(direction="encrypt")]
        yield row(key.name, key.impl, [f"{ns:.0f}", f"{limit:.0f}", f"{ns / limit:.2f}"])


def cold(timings: Timings) -> Iterator[str]:
    yield "\nTime from memory over time from the cache, in sequence/at random (lower is better)"
    yield row("", "", [f"{size} B" for size in COLD_SIZES])
    for name, impl in subjects(timings):
        if Key(name, impl, COLD[0], 4096) in timings:
            yield row(name, impl, ["/".join(
                f"{timings[Key(name, impl, d, n)] / timings[Key(name, impl, 'encrypt', n)]:.2f}"
                for d in COLD) for n in COLD_SIZES])


def changes(turns: Turns, directions: tuple[str, str]) -> Iterator[str]:
    """Compare each subject of another commit, whose back ends are called IMPL@COMMIT."""
    def change(old: Key) -> float:
        new = old._replace(impl=old.impl.partition("@")[0])
        return median(results.ratios(turns[new], turns[old]))

    olds = [key[:2] for key in turns if "@" in key.impl and key[2:] == (directions[0], 4096)]
    if olds:
        yield (f"\nTime over that of commit {olds[0][1].partition('@')[2]}, "
               f"{'/'.join(directions)}: the median of the rounds (lower is better)")
        yield row("", "", [f"{size} B" for size in COLD_SIZES])
    for name, old in olds:
        yield row(name, old.partition("@")[0], ["/".join(
            f"{change(Key(name, old, d, size)):.2f}" for d in directions) for size in COLD_SIZES])


def report(turns: Turns) -> Iterator[str]:
    timings = results.best(turns)
    yield "Two ratios are for encryption/decryption, unless the table says otherwise."
    for peer in peers(timings):
        yield from ratios(timings, peer, aead=False)
        yield from ratios(timings, peer, aead=True)
    yield from absolute(timings)
    yield from ports(timings)
    yield from cold(timings)
    yield from changes(turns, DIRECTIONS)
    yield from changes(turns, COLD)
