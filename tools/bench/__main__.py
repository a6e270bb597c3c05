# SPDX-License-Identifier: GPL-2.0-only
"""Time gemcrypt natively beside the kernel's assembly, and write build/bench.tsv."""

import argparse
import sys
from pathlib import Path

from lab import cache
from lab.host import CHECKOUT, LabError

from . import results
from .build import build
from .report import report


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--rounds", type=int, default=400, help="turns for each row (default 400)")
    parser.add_argument("--aad", type=int, default=32, choices=range(0, 257, 16), metavar="BYTES",
                        help="AAD for the AEADs, a multiple of 16 (default 32, as in dm-crypt)")
    parser.add_argument("--impl", default="",
                        choices=("aesni_sse", "aesni", "vaes_avx2", "vaes_avx512", "ce"),
                        help="the widest back end to time, which also limits the peers' vectors")
    parser.add_argument("--against", metavar="COMMIT",
                        help="time that commit's code too, in the same turns")
    options = parser.parse_args()

    with cache.progress("building the benchmark"):
        program = build(Path("build/bench"), commit=options.against)
    with cache.progress("timing, and checking the output against the model"):
        turns = results.measure([program], options.rounds, options.aad,
                                [*results.SIZES, 1 << 20], options.impl)
    results.write(results.best(turns), CHECKOUT / "build/bench.tsv")

    print(results.cpu(), *report(turns), sep="\n")


try:
    main()
except LabError as error:
    sys.exit(f"bench: {error}")
