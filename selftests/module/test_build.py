# SPDX-License-Identifier: GPL-2.0-only
"""The Makefile, and building with other compilers and for other architectures."""

import shutil

import pytest

from lab import kbuild, kernels, source_kernels, vm
from lab.host import CHECKOUT, JOBS, LabError, run
from shared import kselftests

# Debian configured its kernel for GCC.  These undo the options that clang does not take,
# and silence what that configuration makes it say about asm/percpu.h.
CLANG = ["CC=clang-19", "CONFIG_CC_IS_CLANG=y", "CONFIG_CC_IS_GCC=", "CONFIG_CLANG_VERSION=190000",
         "CONFIG_CC_IMPLICIT_FALLTHROUGH=-Wimplicit-fallthrough", "CONFIG_FTRACE_MCOUNT_USE_CC=",
         "CONFIG_GCC_VERSION=0", "CONFIG_AS_IS_GNU=", "KCFLAGS=-Wno-duplicate-decl-specifier"]


def listing(tree):
    return sorted(path for path in tree.rglob("*") if path.is_file())


def test_make_install_and_clean(tmp_path):
    kernel = kernels.debian()
    tree, root = tmp_path / "tree", tmp_path / "root"
    kbuild.copy_sources(tree)
    run(["cp", "-R", "Makefile", "packaging", tree], CHECKOUT)
    before = listing(tree)

    run(["make", JOBS, f"KDIR={kernel.build}"], tree)
    assert run(["modinfo", "-F", "vermagic", tree / "gemcrypt.ko"]).startswith(kernel.release)

    run(["make", "install", f"KDIR={kernel.build}", f"INSTALL_MOD_PATH={root}"], tree)
    assert run(["modprobe", "-d", root, "-S", kernel.release, "--resolve-alias",
                "crypto-daryainoor"]) == "gemcrypt\n"

    run(["make", "clean"], tree)
    assert listing(tree) == before


@pytest.mark.quick
def test_missing_headers_are_explained(tmp_path):
    shutil.copy(CHECKOUT / "Makefile", tmp_path)
    with pytest.raises(LabError, match=f"no kernel headers in {tmp_path}.*\n.*linux-headers"):
        run(["make", f"KDIR={tmp_path}/absent"], tmp_path)


@pytest.mark.quick
def test_kbuild_is_not_given_a_path_with_a_space(tmp_path):
    (tree := tmp_path / "my code").mkdir()
    shutil.copy(CHECKOUT / "Makefile", tree)
    with pytest.raises(LabError, match="whose path has a space"):
        run(["make"], tree)


@pytest.mark.quick
def test_help_lists_the_targets():
    listed = {line.split()[0] for line in run(["make", "help"], CHECKOUT).splitlines()}
    assert listed >= {"modules", "install", "clean", "demo", "test", "test-all", "lint",
                      "bench", "bench-dm", "bench-fio", "deb", "rpm", "kernel-deb"}


def test_demo():
    output = run(["make", "demo"], CHECKOUT)
    for name in "daryainoor", "kohinoor", "nc1disk", "kc-xaes":
        assert f"Driver: {name}-aesni(" in output
    assert output.count("Reopened: the file is intact.") == 3
    assert "The tampered sector is refused." in output
    assert "opened:     attack at dawn" in output


def test_clang():
    kernel = kernels.debian()
    built = kbuild.build(kernel, flags=CLANG)
    assert not built.warnings
    assert b"clang version" in built.modules[0].read_bytes()
    # Every load runs the known answers on the generic back end too.
    vm.run(kernel, kselftests.PREAMBLE + "selftests/af_alg.sh", modules=built.modules,
           share=kselftests.answers()).tap.check()


@pytest.mark.slow
def test_plain_make_for_a_kernel_that_clang_has_built(tmp_path):
    kernel = source_kernels.by_clang()
    kbuild.copy_sources(tmp_path)
    run(["cp", "-R", *(CHECKOUT / name for name in ("Makefile", "mk", "packaging")), tmp_path])
    run(["make", f"KDIR={kernel.build}"], tmp_path)
    assert b"clang version" in (tmp_path / "gemcrypt.ko").read_bytes()
    # Loading it runs the known answers.
    assert "daryainoor-aesni" in vm.run(kernel, """
        modprobe gemcrypt
        truncate -s 1M /tmp/disk
        head -c 32 /dev/urandom | cryptsetup open --type plain --key-size 256 --key-file - \\
            --cipher 'capi:daryainoor(aes)-plain64' --hash plain /tmp/disk data
        grep ^driver /proc/crypto""", modules=[tmp_path / "gemcrypt.ko"]).output


def test_debian_testing_kernel():
    built = kbuild.build(kernels.debian("testing", bootable=False))
    assert not built.warnings
    assert [path.name for path in built.modules] == ["gemcrypt.ko"]


@pytest.mark.parametrize("arch", ["i386", "s390x"])
def test_other_architectures_get_generic_alone(arch):
    built = kbuild.build(kernels.debian("6.1", arch, bootable=False))
    assert not built.warnings
    assert [path.name for path in built.modules] == ["gemcrypt.ko"]
    assert list(built.directory.glob("generic/*.o"))
    assert not list(built.directory.glob("arch/**/*.o"))
