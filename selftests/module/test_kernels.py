# SPDX-License-Identifier: GPL-2.0-only
"""The kselftests and the test module on every kernel, architecture and back end."""

import re
import shlex

import pytest

from lab import docs, kbuild, kernels, matrix, uml, uml_source, vm
from lab.guest import load_back_end, with_af_alg
from lab.host import CHECKOUT, impls_here
from model import aead, gem
from shared import kmod, kselftests
from shared.seeds import SEED

IMPL = "/sys/module/gemcrypt/parameters/impl"

BIND_IS_REFUSED = """
import socket
for kind, name in ("skcipher", "daryainoor(aes)"), ("aead", "kc-xaes(aes)"):
    try:
        socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET).bind((kind, name))
    except FileNotFoundError:
        continue
    raise SystemExit(f"{name} is admitted")
"""


def the_kselftests():
    """Run them as the manual says.  They must leave the machine as it was."""
    commands = docs.commands("Documentation/contributing.rst", "The kselftests on a real machine")
    # Volumes must work while AF_ALG is restricted.
    return "".join(line if "/dm_" in line else with_af_alg(line)
                   for line in commands.splitlines(keepends=True)) + """
        [ "$(dmsetup ls)" = "No devices found" ]; [ -z "$(losetup)" ]
        if compgen -G "/tmp/gemcrypt-test.*"; then exit 1; fi
    """


def assert_agree_with_the_model(tap, times=1):
    for name in (*gem.NAMES, *aead.ALGORITHMS):
        assert tap.passed.count(f"{name} agrees with the model") == times


def script_for(row):
    lines = [f"modprobe gemcrypt; echo \"# chosen: $(<{IMPL})\""]
    if row.kselftests:
        lines += [kselftests.PREAMBLE, "modprobe -a algif_skcipher algif_aead"]
        if row.series == "newest":
            lines += [f"python3 -c {shlex.quote(BIND_IS_REFUSED)}",
                      "status=0; selftests/af_alg.sh >/tmp/tap || status=$?",
                      "[ $status = 4 ]; grep -q 'SKIP AF_ALG is restricted' /tmp/tap"]
        lines += ["rmmod gemcrypt", the_kselftests()]
    return "\n".join([*lines, "rmmod gemcrypt"])


def each_row():
    for row in matrix.ROWS:
        quick = row == matrix.Row("6.12", "amd64", "aesni")
        yield pytest.param(row, id=str(row), marks=[pytest.mark.quick] if quick else [])


@pytest.mark.parametrize("row", each_row())
def test_row(row):
    print(f"seed {SEED}")
    assert not kbuild.build(row.kernel).warnings
    result = kmod.short_run(row, SEED, script_for(row), kselftests.answers())
    tap = result.tap.check(skips=True)
    assert all(row.series in ("5.10", "6.1") and "partial requests" in name
               for name in tap.skipped)
    if row.kselftests:
        assert_agree_with_the_model(tap)
    assert f"# chosen: {row.impl}\n" in result.output


def test_debug_kernel():
    print(kmod.long_run({"generic": 1000, "aesni": 4500, "vaes_avx2": 4500}, SEED).output)


def test_on_this_cpus_own_instructions():
    """The kselftests on each back end that the host has, and the test module on the vector ones."""
    impls = impls_here()
    script = kselftests.PREAMBLE + with_af_alg("selftests/module.sh") + "".join(f"""
        {load_back_end(impl)}
        {with_af_alg("selftests/af_alg.sh")}
        selftests/dm_crypt.sh; selftests/dm_integrity.sh
        rmmod gemcrypt\n""" for impl in impls)
    tap = kmod.native_run(dict.fromkeys(impls[1:], 20_000), SEED, script, kselftests.answers()).tap
    assert tap.passed.count("daryainoor under LUKS2, 4096-byte sectors") == len(impls)
    assert_agree_with_the_model(tap, len(impls))


def test_cpu_without_aes():
    tap = vm.run(kernels.debian(), f"""{kselftests.PREAMBLE}
        modprobe gemcrypt; [ $(<{IMPL}) = generic ]
        selftests/module.sh
        [ $(<{IMPL}) = generic ]
        selftests/af_alg.sh
    """, cpu="Nehalem", share=kselftests.answers()).tap.check()
    assert "impl=aesni falls back on this CPU, with a warning" in tap.passed
    assert_agree_with_the_model(tap)


def test_a_wrong_known_answer_registers_nothing(tmp_path):
    """Damage the first and the last expected output in the module's binary, in turn."""
    kernel = uml_source.kernel(kasan=True)
    code = kbuild.build(kernel).modules[0].read_bytes()
    answers = re.findall(r'\.ctext\s*= "(.*)"', (CHECKOUT / "known_answers.h").read_text())
    for name, text in ("first", answers[0]), ("last", answers[-1]):
        good = bytes.fromhex(text.replace("\\x", ""))
        assert good in code
        (tmp_path / f"{name}.ko").write_bytes(code.replace(good, bytes([good[0] ^ 1]) + good[1:]))
    result = uml.run(kernel, """
        modprobe gemcrypt; rmmod gemcrypt
        for module in /share/*.ko; do
            if insmod $module; then exit 1; fi
            [ ! -e /sys/module/gemcrypt ]
        done
        cat /proc/crypto
    """, share=tmp_path)
    assert "gemcrypt" not in result.output
    assert result.console.count("failed known answer") == 2
