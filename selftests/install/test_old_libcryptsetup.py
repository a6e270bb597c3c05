# SPDX-License-Identifier: GPL-2.0-only
"""Where libcryptsetup is too old for a command, every route installs all else, and says so."""

import re

import pytest

from lab import cache, docs, system
from lab.host import CHECKOUT, run
from shared import volumes

PAGE = "Documentation/install.rst"
VERSION = (CHECKOUT / "VERSION").read_text()


def test_2_4_leaves_out_only_gemcrypt_volume(tmp_path):
    """No suite of Debian has 2.4.  The versions of the symbols show whether it would have done."""
    tree = tmp_path / "tree"
    run(["cp", "-a", volumes.tools().parent, tree])
    run(["rm", "-r", tree / "build/commands", *tree.glob("build/gemcrypt-*")])
    (tmp_path / "libcryptsetup.pc").write_text(
        "Name: cryptsetup\nDescription: old\nVersion: 2.4.3\nLibs: -lcryptsetup\n")
    output = run(["make", "-s", "stage-tools", f"DESTDIR={tmp_path}/stage", "CFLAGS=-O0 -Werror"],
                 tree, env={"PKG_CONFIG_PATH": str(tmp_path)})
    assert output == "gemcrypt-volume is left out: it needs libcryptsetup 2.6, and this is 2.4.3.\n"
    assert {path.name for path in tmp_path.glob("stage/**/*") if path.is_file()} == {
        "gemcrypt-check", "gemcrypt-check.8", "gemcrypt-rescue", "gemcrypt-rescue.1",
        "gemcrypt-rescue-files", "gemcrypt-rescue-files.1", "gemcrypt-query"}
    symbols = run(["objdump", "-T", *tree.glob("build/gemcrypt-[qr]*")])
    assert max(re.findall(r"CRYPTSETUP_(\d\.\d)", symbols)) <= "2.4"


@pytest.mark.slow
def test_every_route_in_debian_11():
    prerequisites = docs.commands(PAGE, "Prerequisites")
    # Its support has ended, and a mirror may list security updates that it no longer has.
    base = system.bootstrap("bullseye", [
        "build-essential", "busybox", "cryptsetup-initramfs", "debhelper", "dkms", "git",
        "initramfs-tools", "linux-headers-amd64", "linux-image-amd64", "openssl", "pkgconf", "rpm",
        "systemd", *re.findall(r"lib\S+-dev|protobuf-c-compiler", prerequisites)], security=False)
    routes = [
        (docs.commands(PAGE, "Debian packages"), docs.commands(PAGE, "Removing the packages")),
        (system.SHRINK + docs.commands(PAGE, "Without packages"), "make dkms-uninstall"),
        ("make rpm RPMBUILD_FLAGS=--nodeps; rpm -U --nodeps build/gemcrypt-*.rpm",
         "rpm -e --nodeps gemcrypt-dkms gemcrypt-tools gemcrypt-rescue-files")]
    with cache.scratch() as work, cache.progress("installing in Debian 11"):
        debian = base.copy(work / "root")
        (release,) = debian.kernels
        debian.clone_checkout()
        debian.run(prerequisites)
        for install, remove in routes:
            output = debian.run(f"cd gemcrypt\n{install}")
            assert "gemcrypt-volume is left out: it needs libcryptsetup 2.6" in output
            assert "gemcrypt-rescue is left out: it needs libcryptsetup 2.4" in output
            if "rpm" not in install:  # whose hooks are for dracut alone
                assert debian.module_in_initramfs(release) == debian.modules()[release]
                debian.run("gemcrypt-check")
            assert debian.modules()[release].startswith(VERSION)
            debian.run("gemcrypt-check --version; ! command -v gemcrypt-volume gemcrypt-rescue")
            debian.run(f"cd gemcrypt; export GEMCRYPT_FORCE_REMOVE=1\n{remove}")
            assert debian.traces() == []
