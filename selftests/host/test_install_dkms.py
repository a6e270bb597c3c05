# SPDX-License-Identifier: GPL-2.0-only
"""The manual's route without packages, on a system that uses dracut."""

import re

import pytest

from lab import cache, docs, system
from lab.host import CHECKOUT
from runners import boot

PAGE = "Documentation/install.rst"

# Host-only is the mode that leaves modules out, but the sandbox has no disk for it to detect.
# dracut sets its own PATH, in which the real dmsetup would come before the stand-in.
DRACUT_CONF = """\
hostonly=yes
hostonly_cmdline=no
early_microcode=no
compress="zstd -1"
add_dracutmodules+=" crypt "
add_drivers+=" virtio_pci virtio_blk ext4 "
install_items+=" /etc/systemd/system.conf "
dmsetup() { /usr/bin/dmsetup "$@"; }
"""


@pytest.mark.quick
def test_every_file_has_the_same_version():
    version = (CHECKOUT / "VERSION").read_text().strip()
    assert f'PACKAGE_VERSION="{version}"' in (CHECKOUT / "dkms.conf").read_text()
    assert f'MODULE_VERSION("{version}")' in (CHECKOUT / "module.c").read_text()
    assert (CHECKOUT / "debian/changelog").read_text().startswith(f"gemcrypt ({version}) ")


def test_install_boot_upgrade_and_uninstall():
    install = "cd gemcrypt\n" + docs.commands(PAGE, "Without packages")
    uninstall = "cd gemcrypt\n" + docs.commands(PAGE, "Removing an installation without packages")

    with cache.scratch() as work, cache.progress("installing by DKMS, and booting with dracut"):
        debian = system.debian().copy(work / "root")
        (release,) = debian.kernels
        debian.clone_checkout()
        debian.write({
            "etc/dracut.conf.d/guest.conf": DRACUT_CONF,
            "etc/systemd/system.conf": f"[Manager]\nDefaultDeviceTimeoutSec={boot.TIMEOUT}\n"})
        debian.run("apt-get install dracut initramfs-tools-core-")
        debian.run(f"{install}\ngemcrypt-check")
        signer = debian.run(f"""
            cd /tmp
            lsinitrd --unpack /boot/initrd.img-{release}
            modinfo -F signer usr/lib/modules/{release}/updates/dkms/gemcrypt.ko""")
        assert signer == "DKMS module signing key\n"

        disk = boot.encrypted_disk(boot.plain_disk(debian, boot.REPORT, work / "plain"),
                                   work / "encrypted")
        screen = boot.directly(debian, release, disk, f"root=/dev/mapper/root {boot.AS_INIT} "
                               f"rd.luks.uuid={system.UUID} rd.luks.name={system.UUID}=root")
        boot.assert_booted(screen, release)

        # An upgrade that does not compile changes nothing.  One that does replaces the old version.
        debian.run("cd gemcrypt; echo 99.0 >VERSION; sed -i 's/\"1[0-9.]*\"/\"99.0\"/' dkms.conf")
        done = debian.attempt(f"echo 'obj-m += absent.o' >>gemcrypt/Kbuild\n{install}")
        assert done.returncode and "nothing was changed" in done.stdout, done.stdout
        debian.run("gemcrypt-check")
        debian.run(f"git -C gemcrypt checkout Kbuild\n{install}\ngemcrypt-check")
        assert re.fullmatch(r"gemcrypt/99\.0, .*: installed\n", debian.run("dkms status"))

        done = debian.attempt(f"""
            cp /boot/initrd.img-{release} /tmp/before
            dkms uninstall gemcrypt/99.0 -k {release}
            if dracut --force /boot/initrd.img-{release} {release}; then exit 1; fi
            cmp /boot/initrd.img-{release} /tmp/before""")
        assert done.returncode == 0 and "cannot unlock: root" in done.stdout, done.stdout

        done = debian.attempt(uninstall)
        assert done.returncode and "needs the module to boot" in done.stdout, done.stdout
        debian.run(f"export GEMCRYPT_FORCE_REMOVE=1\n{uninstall}")
        assert debian.traces() == []
