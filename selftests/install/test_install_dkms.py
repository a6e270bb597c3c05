# SPDX-License-Identifier: GPL-2.0-only
"""The manual's route without packages, on a system that uses dracut."""

import pytest

from lab import cache, docs, system
from lab.host import CHECKOUT, run
from shared import boot

PAGE = "Documentation/install.rst"
VERSION = (CHECKOUT / "VERSION").read_text()
# The commands build several times as quickly without optimization.
INSTALL = "cd ~/gemcrypt; export CFLAGS=-O0\n" + docs.commands(PAGE, "Without packages")
UNINSTALL = "cd ~/gemcrypt\n" + docs.commands(PAGE, "Removing an installation without packages")


@pytest.mark.quick
def test_every_file_has_the_same_version():
    assert run(["bash", "-c", '. "$0"; echo "$PACKAGE_VERSION"', CHECKOUT / "dkms.conf"],
               CHECKOUT.parent) == VERSION
    assert run(["dpkg-parsechangelog", "-S", "Version"], CHECKOUT) == VERSION


def test_upgrade_boot_and_uninstall():
    with cache.scratch() as work, cache.progress("installing by DKMS, and booting with dracut"):
        debian = system.with_dracut().copy(work / "root")
        (release,) = debian.kernels
        debian.clone_checkout()
        debian.run(f"cd gemcrypt; echo 0.9 >VERSION\n{system.SHRINK}{INSTALL}git checkout VERSION")
        old = debian.modules()

        # An upgrade that does not compile changes nothing, nor does one with no room for its files.
        done = debian.attempt(f"cd gemcrypt\n{system.BREAK}{INSTALL}")
        assert done.returncode and "nothing was changed" in done.stdout, done.stdout
        done = debian.attempt(f"cd gemcrypt\n{system.SHRINK}{INSTALL}",
                              small={"/usr/local/share/man": 4096})
        assert done.returncode and "the installation failed" in done.stdout, done.stdout
        assert debian.modules() == old
        debian.run("gemcrypt-check; test -z $(find /usr -name '*.gemcrypt~')")

        assert "could not be rebuilt" in debian.attempt_with_full_boot(INSTALL)
        assert debian.modules()[release].startswith(VERSION)
        assert debian.module_in_initramfs(release) == old[release]
        assert not list(debian.root.glob("usr/src/gemcrypt-0.9"))

        debian.run(f"cp /boot/initrd.img-{release} /tmp/before\n"
                   f"dkms uninstall gemcrypt/{VERSION.strip()} -k {release}")
        done = debian.attempt(f"dracut --force /boot/initrd.img-{release} {release}")
        assert done.returncode and "cannot unlock: root" in done.stdout, done.stdout
        debian.run(f"cmp /boot/initrd.img-{release} /tmp/before")

        done = debian.attempt(UNINSTALL)
        assert done.returncode and "for the volumes: root\n" in done.stdout, done.stdout
        debian.run(f"export GEMCRYPT_FORCE_REMOVE=1\n{UNINSTALL}")
        assert debian.traces() == []

        debian.run(f"git -C gemcrypt checkout Kbuild; rm gemcrypt/gemcrypt.c\n{INSTALL}\n"
                   "gemcrypt-check")
        assert debian.module_in_initramfs(release) == debian.modules()[release]
        signer = debian.run(f"modinfo -k {release} -F signer gemcrypt")
        assert signer == "DKMS module signing key\n"

        boot.from_daryainoor(debian, release, boot.DRACUT_AS_INIT)
