# SPDX-License-Identifier: GPL-2.0-only
"""python3 -m ciphers.properties SEED: run the tests over AF_ALG, and print TAP."""

import sys
from collections.abc import Callable
from functools import partial
from random import Random

from lab import tap
from model import aead, gem

from . import commitment, wide_block

TESTS: dict[str, Callable[[Random], None]] = {
    **{f"{name}: one ciphertext under two keys": partial(commitment.two_keys, name=name)
       for name in aead.ALGORITHMS},
    **{f"{name}: one GCM tag for two AADs": partial(commitment.two_aads, name=name)
       for name in aead.SCHEMES},
    **{f"{name}: a wrong last byte of X": partial(commitment.wrong_padding, name=name)
       for name, alg in aead.ALGORITHMS.items() if alg.min_size},
    "two queries recover XCB's plaintext": wide_block.xcb_gives_up_its_plaintext,
    **{f"two queries recover nothing from {name}":
       partial(wide_block.gem_gives_up_nothing, name=name) for name in gem.NAMES},
    **{f"one bit changes half of a {name} sector":
       partial(wide_block.one_bit_changes_half, name=name) for name in gem.NAMES},
}

print(f"TAP version 13\n# seed {sys.argv[1]}")
sys.exit(tap.report({title: partial(test, Random(f"{sys.argv[1]} {title}"))
                     for title, test in TESTS.items()}))
