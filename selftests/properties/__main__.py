# SPDX-License-Identifier: GPL-2.0-only
"""python3 -m properties SEED: run the tests over AF_ALG, and print TAP."""

import sys
import textwrap
import traceback
from collections.abc import Callable
from functools import partial
from random import Random

from model import gem

from . import commitment, wide_block

TESTS: dict[str, Callable[[Random], None]] = {
    **{f"one ciphertext under two keys, {size}-byte nonce":
       partial(commitment.two_keys, nonce_size=size) for size in range(20, 25)},
    "one GCM tag for two AADs": commitment.two_aads,
    "two queries recover XCB's plaintext": wide_block.xcb_gives_up_its_plaintext,
    **{f"two queries recover nothing from {name}":
       partial(wide_block.gem_gives_up_nothing, name=name) for name in gem.NAMES},
    **{f"one bit changes half of a {name} sector":
       partial(wide_block.one_bit_changes_half, name=name) for name in gem.NAMES},
}


def main(seed: int) -> int:
    print(f"TAP version 13\n1..{len(TESTS)}\n# seed {seed}")
    status = 0
    for number, (title, test) in enumerate(TESTS.items(), 1):
        try:
            test(Random(f"{seed} {title}"))
            print(f"ok {number} {title}")
        except (AssertionError, OSError):
            print(f"{textwrap.indent(traceback.format_exc(), '# ')}not ok {number} {title}")
            status = 1
    return status


sys.exit(main(int(sys.argv[1])))
