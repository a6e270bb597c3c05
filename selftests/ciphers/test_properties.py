# SPDX-License-Identifier: GPL-2.0-only
"""What the algorithms promise, and that FIPS mode is promised nothing."""

import re

from lab import kernels, vm
from lab.guest import with_af_alg
from lab.matrix import USER_MODE, run_on
from model import aead, gem
from shared.seeds import SEED


def test_commitment_and_wide_blocks():
    result = run_on(USER_MODE, with_af_alg(f"python3 -m ciphers.properties {SEED}"))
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


def test_no_key_meets_table_based_aes():
    """Not even after a user has had every template instantiated over it."""
    result = vm.run(kernels.debian(), """
        modprobe -a gemcrypt algif_skcipher algif_aead ecb
        mount -t tracefs none /sys/kernel/tracing
        echo crypto_aes_set_key crypto_aes_encrypt aes_expandkey \
            >/sys/kernel/tracing/set_ftrace_filter
        python3 -m ciphers.properties.inner_cipher
    """)
    assert result.output.splitlines() == [
        *(f"{name} over aes-generic: 0 calls" for name in (*gem.NAMES, *aead.SCHEMES)),
        "ecb(aes-generic) is seen to use tables"]
