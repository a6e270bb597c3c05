# SPDX-License-Identifier: GPL-2.0-only
"""What the algorithms promise, and that FIPS mode is promised nothing."""

import re

from lab import kernels, vm
from runners.seeds import SEED


def test_commitment_and_wide_blocks():
    result = vm.run(kernels.debian(), f"modprobe gemcrypt; python3 -m properties {SEED}")
    print(result.output)
    result.tap.check()


def test_fips_mode_refuses_the_module():
    result = vm.run(kernels.debian(), """
        [ "$(cat /proc/sys/crypto/fips_enabled)" = 1 ]
        modprobe gemcrypt && exit 1
        [ ! -e /sys/module/gemcrypt ]
    """, cmdline="fips=1")
    assert re.search(r"gemcrypt: .*FIPS", result.console)
    assert "Operation not permitted" in result.output
