# SPDX-License-Identifier: GPL-2.0-only
"""The kselftests and the test module on every kernel, architecture and back end."""

import re
import shlex
import shutil

import pytest

from lab import docs, kbuild, kernels, matrix, vm
from lab.guest import load_back_end
from lab.host import CHECKOUT, impls_here
from model import aead, gem
from shared import kmod, kselftests
from shared.seeds import SEED

IMPL = "/sys/module/gemcrypt/parameters/impl"
RESTRICT = "/proc/sys/crypto/af_alg_restrict"

BIND_IS_REFUSED = """
import socket
for kind, name in ("skcipher", "daryainoor(aes)"), ("aead", "kc-xaes(aes)"):
    try:
        socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET).bind((kind, name))
    except FileNotFoundError:
        continue
    raise SystemExit(f"{name} is admitted")
"""


def unrestricted(command):
    """Newer kernels need a sysctl for AF_ALG.  Everything else runs under their default."""
    return f"""
        if [ -e {RESTRICT} ]; then default=$(<{RESTRICT}); echo 0 >{RESTRICT}; fi
        {command}
        if [ -e {RESTRICT} ]; then echo $default >{RESTRICT}; fi
    """


def script_for(row):
    lines = [kselftests.PREAMBLE, "modprobe -a algif_skcipher algif_aead",
             f"modprobe gemcrypt; echo \"# chosen: $(<{IMPL})\""]
    if row.series == "newest":
        lines += [f"python3 -c {shlex.quote(BIND_IS_REFUSED)}",
                  "status=0; selftests/af_alg.sh >/tmp/tap || status=$?",
                  "[ $status = 4 ]; grep -q 'SKIP AF_ALG is restricted' /tmp/tap"]
    lines.append("rmmod gemcrypt")
    if row.emulator != "bochs":
        lines.append(unrestricted("selftests/module.sh"))
    lines += [load_back_end(row.impl), unrestricted("selftests/af_alg.sh")]
    # test_on_this_cpus_own_instructions() gives aesni_sse to dm-crypt.
    if row.emulator != "bochs" and row.impl != "aesni_sse":
        lines += ["selftests/dm_crypt.sh", "selftests/dm_integrity.sh"]
    lines.append("rmmod gemcrypt")
    return "\n".join(lines)


def each_row():
    for row in matrix.ROWS:
        quick = row == matrix.Row("6.12", "amd64", "aesni")
        yield pytest.param(row, id=str(row), marks=[pytest.mark.quick] if quick else [])


@pytest.mark.parametrize("row", each_row())
def test_kselftests(row):
    print(f"seed {SEED}")
    assert not kbuild.build(row.kernel).warnings
    result = kmod.short_run(row, SEED, script_for(row), kselftests.answers())
    tap = result.tap.check(skips=True)
    assert all(row.series in ("5.10", "6.1") and "partial requests" in name
               for name in tap.skipped)
    for name in (*gem.NAMES, *aead.ALGORITHMS):
        assert f"{name} agrees with the model" in tap.passed
    assert f"# chosen: {row.impl}\n" in result.output


def test_debug_kernel():
    print(kmod.long_run({"generic": 1000, "aesni": 4500, "vaes_avx2": 4500}, SEED).output)


def test_on_this_cpus_own_instructions():
    """dm-crypt and the test module under KASAN, on every vector back end that the host has."""
    impls = impls_here()[1:]
    script = kselftests.PREAMBLE + "".join(f"""
        {load_back_end(impl)}
        selftests/dm_crypt.sh; selftests/dm_integrity.sh
        rmmod gemcrypt\n""" for impl in impls)
    result = kmod.native_run(dict.fromkeys(impls, 20_000), SEED, script, kselftests.answers())
    assert result.tap.passed.count("daryainoor under LUKS2, 4096-byte sectors") == len(impls)


def test_cpu_without_aes():
    """Also as a user would run the kselftests: they must leave the machine as it was."""
    commands = docs.commands("Documentation/contributing.rst", "The kselftests on a real machine")
    result = vm.run(kernels.debian(), f"""{kselftests.PREAMBLE}
        modprobe gemcrypt; [ $(<{IMPL}) = generic ]
        {commands}
        [ "$(dmsetup ls)" = "No devices found" ]; [ -z "$(losetup)" ]
        if compgen -G "/tmp/gemcrypt-test.*"; then exit 1; fi
    """, cpu="Nehalem", share=kselftests.answers())
    assert "impl=aesni falls back on this CPU, with a warning" in result.tap.check().passed


def test_a_wrong_known_answer_registers_nothing(tmp_path):
    """Damage the first and the last expected output in the module's binary, in turn."""
    kernel = kernels.debian()
    code = kbuild.build(kernel).modules[0].read_bytes()
    answers = re.findall(r'\.ctext\s*= "(.*)"', (CHECKOUT / "known_answers.h").read_text())
    for name, text in ("first", answers[0]), ("last", answers[-1]):
        good = bytes.fromhex(text.replace("\\x", ""))
        assert good in code
        (tmp_path / f"{name}.ko").write_bytes(code.replace(good, bytes([good[0] ^ 1]) + good[1:]))
    result = vm.run(kernel, """
        modprobe gemcrypt; rmmod gemcrypt
        for module in /share/*.ko; do
            if insmod $module; then exit 1; fi
            [ ! -e /sys/module/gemcrypt ]
        done
        cat /proc/crypto
    """, share=tmp_path)
    assert "gemcrypt" not in result.output
    assert result.console.count("failed known answer") == 2


@pytest.mark.slow
def test_volumes_move_between_machines(tmp_path):
    shutil.copytree(kselftests.answers(), tmp_path, dirs_exist_ok=True)
    for action, series, arch in (("write", "6.1", "amd64"), ("read", "6.12", "arm64"),
                                 ("read", "newest", "amd64")):
        result = vm.run(kernels.debian(series, arch),
                        f"GEMCRYPT_EXPECTED=/share selftests/module/portable.sh {action} /share",
                        share=tmp_path)
        assert result.tap.check().passed == [
            f"{action} {name}" for name in (*gem.NAMES, *aead.ALGORITHMS)]
