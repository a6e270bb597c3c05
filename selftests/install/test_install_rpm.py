# SPDX-License-Identifier: GPL-2.0-only
"""The RPM packages, on a Debian system that uses dracut and so cannot check their dependencies."""

import pytest

from lab import cache, docs, system
from lab.host import CHECKOUT
from shared import boot

PAGE = "Documentation/install.rst"
VERSION = (CHECKOUT / "VERSION").read_text()
BUILD = "cd ~/'my code'; make rpm RPMBUILD_FLAGS=--nodeps\n"
UPGRADE = "rpm -U --nodeps ~/'my code'/build/*.rpm\n"
PACKAGES = "gemcrypt-dkms gemcrypt-tools gemcrypt-rescue-files libgemcrypt1 libgemcrypt-devel"


def later(version, change):
    return f"cd ~/'my code'; echo {version} >VERSION\n{change}\n{BUILD}{UPGRADE}"


def postponed_initramfs(debian, release):
    """A new kernel that the hook refuses gets its initramfs as soon as it has the module."""
    image = f"/boot/initramfs-{release}.img"
    debian.write({"etc/kernel/install.conf": "layout=other\n",
                  "etc/kernel/install.d/50-dracut.install": f"#!/bin/sh\ndracut -f {image} $2\n",
                  "etc/kernel/install.d/95-entry.install": "#!/bin/sh\ntouch /tmp/entry\n"})
    # openSUSE calls dracut, and Fedora kernel-install.
    for install, entry in ((f"dracut {image} {release}", False),
                           (f"kernel-install add {release} /boot/vmlinuz-{release}", True)):
        done = debian.attempt(f"dkms uninstall gemcrypt/1.91 -k {release}\n"
                              f"rm /boot/initr*\n{install}")
        assert done.returncode and "cannot unlock: root" in done.stdout, done.stdout
        debian.run(f"dkms autoinstall -k {release}; mv {image} /boot/initrd.img-{release}")
        assert debian.module_in_initramfs(release) == debian.modules()[release]
        assert (debian.root / "tmp/entry").exists() == entry


@pytest.mark.slow
def test_install_boot_upgrade_and_remove():
    assert "make rpm\n" in docs.commands(PAGE, "RPM packages")
    with cache.scratch() as work, cache.progress("building, installing and removing the RPMs"):
        debian = system.with_dracut().copy(work / "root")
        (release,) = debian.kernels
        debian.clone_checkout()
        debian.run(f"mv gemcrypt 'my code'\n{BUILD}{UPGRADE}")
        debian.run(f"gemcrypt-check; rpm -V --nodeps {PACKAGES}")
        first = debian.modules()
        assert first[release].startswith(VERSION)
        assert debian.module_in_initramfs(release) == first[release]
        assert "libgemcrypt.so.1()" in debian.run("rpm -q --provides libgemcrypt1")
        debian.run("""
            export PKG_CONFIG_PATH=$(rpm -E %_libdir)/pkgconfig
            cc -o /tmp/example /usr/share/doc/libgemcrypt-devel*/seal-example.c \\
                $(pkg-config --cflags --libs gemcrypt)""")
        done = debian.attempt("make -C 'my code' dkms-install")
        assert done.returncode and "remove it with rpm" in done.stdout, done.stdout

        boot.from_daryainoor(debian, release, boot.DRACUT_AS_INIT)

        assert "the installation failed" in debian.attempt(later("1.90", system.BREAK)).stdout
        assert debian.modules() == first and debian.module_in_initramfs(release) == first[release]
        debian.run(later("1.91", system.SHRINK))
        assert debian.module_in_initramfs(release).startswith("1.91\n")
        assert debian.run("dkms status") == f"gemcrypt/1.91, {release}, x86_64: installed\n"

        postponed_initramfs(debian, release)

        # rpm goes on to the next package when one refuses to go.
        debian.write({"etc/crypttab": f"root /dev/vda none plain,cipher={system.CIPHER}\n"})
        done = debian.attempt("rpm -e --nodeps gemcrypt-tools gemcrypt-dkms")
        assert done.returncode and "for the volumes: root" in done.stdout, done.stdout
        debian.run("rpm -q gemcrypt-tools gemcrypt-dkms")
        debian.write({"etc/gemcrypttab": "data /dev/vdb none noauto\n"})
        for package in "gemcrypt-dkms", "gemcrypt-tools":
            done = debian.attempt(f"rpm -e --nodeps {package}")
            assert done.returncode and "for the volumes: " in done.stdout, done.stdout
        assert debian.module_in_initramfs(release) == debian.modules()[release]
        debian.run(f"GEMCRYPT_FORCE_REMOVE=1 rpm -e --nodeps {PACKAGES}; rm /etc/gemcrypttab")
        assert debian.traces() == []
