# SPDX-License-Identifier: GPL-2.0-only
"""The kernel's own test manager, in User-Mode Linux with gemcrypt built in by copy-to-kernel.sh.

testmgr fuzzes one driver against another, but gemcrypt registers only one back end.  So the
built-in gemcrypt runs generic, and a second copy, as a module under other names, runs each back
end in turn.
"""

import dataclasses
import os
import re
import shutil

import pytest

from lab import cache, kbuild, uml, uml_source
from lab.guest import load_back_end
from lab.host import CHECKOUT, JOBS, LabError, impls_here, run
from shared.kmod_vectors import NAMES

HOOKS = CHECKOUT / "selftests/module/testmgr"
ITERATIONS = int(os.environ.get("FUZZ_ITERATIONS", "50"))  # testmgr compares 8 requests for each
QUICK_BOOT = "cryptomgr.notests=0 cryptomgr.fuzz_iterations=1"

FAULTY_LENGTH = ("req->cryptlen", "req->cryptlen - (req->cryptlen > fault_above)")
COPY = {
    "Kbuild": ("gemcrypt-y := ", "subdir-ccflags-y := -include $(src)/hooks.h\n"
                                 "obj-m := copy.o\ncopy-y = hooks.o $(gemcrypt-y)\ngemcrypt-y := "),
    "template.c": ("strscpy(tmpl->base.name, name, sizeof(tmpl->base.name))",
                   'snprintf(tmpl->base.name, sizeof(tmpl->base.name), "copy-%s", name)'),
    "gem_glue.c": FAULTY_LENGTH,
    "kcxaes_glue.c": FAULTY_LENGTH,
}


def second_copy(kernel):
    def build(out):
        kbuild.copy_sources(out)
        shutil.copytree(HOOKS, out, dirs_exist_ok=True)
        for name, (old, new) in COPY.items():
            text = (out / name).read_text()
            assert text.count(old) == 1, name
            (out / name).write_text(text.replace(old, new))
        run(["make", JOBS, "-C", kernel.build, uml_source.ARCH, f"M={out}", "modules"])

    return cache.fixture("testmgr-copy", [str(kernel.build), HOOKS, repr(COPY)], build,
                         "building a second copy of gemcrypt") / "copy.ko"


def fuzz(names, impls, options=""):
    kernel = uml_source.with_testmgr()
    script = f"echo {ITERATIONS} >/sys/module/cryptomgr/parameters/fuzz_iterations"
    for impl in impls:
        script += f"""
            {load_back_end(impl, "copy", options)}
            for name in {" ".join(names)}; do
                printf %s "$name(aes)" >/sys/module/copy/parameters/test
            done
            cat /proc/crypto
            rmmod copy"""
    return uml.run(kernel, script, modules=[second_copy(kernel)],
                   cmdline=f"{QUICK_BOOT} gemcrypt.impl=generic", timeout=1800 + 5 * ITERATIONS)


def assert_tested_at_boot(result, impl):
    for name in NAMES:
        assert re.search(rf"driver +: {name}-{impl}\(.*\n(.+\n)*selftest +: passed", result.output)
        assert f"No test for {name}(" not in result.console


def test_every_back_end_against_generic():
    result = fuzz(NAMES, impls_here())
    assert_tested_at_boot(result, "generic")
    assert "skipping comparison tests for copy-" not in result.console
    assert set(re.findall(r"driver +: copy-(\S+)\(", result.output)) == {
        f"{name}-{impl}" for name in NAMES for impl in impls_here()}


@pytest.mark.parametrize("name", ["daryainoor", "kc-xaes"])
def test_fuzzing_finds_a_planted_fault(name):
    """No fixed vector is long enough to meet the fault, here or in gemcrypt's known answers."""
    with pytest.raises(LabError, match=rf'alg: \w+: copy-{name}-.* on test vector "random: '):
        fuzz([name], impls_here()[-1:], "fault_above=1600")


def test_the_default_back_end_is_tested_at_boot(tmp_path):
    kernel = uml_source.with_testmgr()
    result = uml.run(kernel, "cat /sys/module/gemcrypt/parameters/impl /proc/crypto", modules=[],
                     cmdline=QUICK_BOOT)
    assert_tested_at_boot(result, result.output.split()[0])

    # With one bit of a vector changed, the same boot must fail.
    vectors = (kernel.build / "crypto/testmgr-gemcrypt.h").read_text()
    good = bytes.fromhex(re.search(r'kohinoor.*?\.ctext\t= "(.*?)"', vectors, re.DOTALL)[1]
                         .replace("\\x", ""))
    image = tmp_path / "vmlinux"
    image.write_bytes(kernel.image.read_bytes().replace(good, bytes([good[0] ^ 1]) + good[1:]))
    image.chmod(0o755)
    with pytest.raises(LabError, match=r"kohinoor-.* \(wrong result\) on test vector 0"):
        uml.run(dataclasses.replace(kernel, image=image), "true", modules=[], cmdline=QUICK_BOOT)
