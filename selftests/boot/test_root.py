# SPDX-License-Identifier: GPL-2.0-only
"""A KC-XAES root at its most awkward under both generators, and the manual's move into one."""

import os
import re
import shutil

import pytest

from lab import cache, docs, kernels, vm
from lab.apt import Apt
from lab.guest import blank_disk
from lab.host import run
from shared import boot, packaged, volumes

from . import sealed_root

pytestmark = pytest.mark.slow

PAGE = "Documentation/boot.rst"
MORE = ["lvm2", "plymouth", "grub2-common"]


@pytest.fixture
def work():
    with cache.scratch() as directory:
        yield directory


def furnished(work, packages):
    """Return a copy of the packaged system with some of MORE installed."""
    debs = cache.fixture("boot-packages", MORE, lambda out: Apt().download(MORE, out, closure=True))
    debian = packaged.debian().copy(work / "system")
    run(["cp", "-ln", *debs.glob("*.deb"), debian.root / "var/cache/apt/archives"])
    debian.write({"etc/crypttab": ""})
    debian.run(f"INITRD=No apt-get install {packages}")
    return debian


def volume_groups():
    """Return a directory with two empty disks of LVM.  Each one's first volume starts at 1 MiB."""
    script = """
        modprobe dm-mod
        create() { lvcreate --config activation/udev_sync=0 -an -Zn "$@"; }
        vgcreate under /dev/vda; create -n sealed -L 412M under
        vgcreate over /dev/vdb; create -n root -L 384M over; create -n swap -L 8M over"""
    return cache.fixture("boot-lvm", [script], lambda out: vm.run(
        kernels.debian(), script, modules=[],
        disks=[blank_disk(out / "under", 416), blank_disk(out / "over", 396)]))


def in_group(name, image, disk):
    shutil.copy(volume_groups() / name, disk)
    run(["dd", f"if={image}", f"of={disk}", "bs=1M", "seek=1", "conv=notrunc,sparse"])
    return disk


@pytest.mark.parametrize("generator", ["initramfs-tools", "dracut"])
def test_between_two_layers_of_lvm_with_plymouth(generator, work):
    """The resume device lies on the volume, and two more volumes need files from elsewhere."""
    debian = furnished(work, "lvm2 plymouth")
    (release,) = debian.kernels
    disks = [shutil.copy(sealed_root.formatted() / name, work / name)
             for name in ("keys", "apart", "keyed")]
    run(["debugfs", "-R", f"dump header {debian.root}/etc/apart.header", work / "keys"])
    debian.write({"etc/fstab": "/dev/over/root / ext4 defaults 0 0\n", "etc/gemcrypttab": f"""
        {sealed_root.TABLE}
        apart /dev/vdc /my.key:LABEL=KEYS initramfs,header=/etc/apart.header
        keyed LABEL=Bob's /my.key:LABEL=KEYS initramfs
        later /dev/absent none noauto"""})
    if generator == "dracut":
        debian.use_dracut()
        debian.write({"etc/dracut.conf.d/lvm.conf": 'add_dracutmodules+=" lvm plymouth resume "\n'})
        debian.run(f"dracut --force /boot/initrd.img-{release} {release}")
    else:
        debian.run("echo RESUME=/dev/over/swap >>/etc/initramfs-tools/conf.d/guest\n"
                   "update-initramfs -u")

    plain = boot.plain_disk(debian, """
        plymouth quit
        findmnt -no SOURCE /
        echo open: $(ls /dev/mapper | grep -v _dif)
        echo resume: $(cat /sys/power/resume)""", work / "plain")
    sealed = sealed_root.kcxaes_disk(in_group("over", plain, work / "over"), work / "sealed")
    # rd.auto starts LVM, and has dracut try every LUKS device that it finds.
    screen = boot.directly(debian, release, in_group("under", sealed, work / "under"),
                           f"root=/dev/mapper/over-root resume=/dev/over/swap rd.auto splash "
                           f"plymouth.ignore-udev {boot.AS_INIT}", disks=disks)
    assert "/dev/mapper/over-root\n" in screen, screen
    assert "open: apart control keyed over-root over-swap root under-sealed\n" in screen, screen
    assert "resume: 0:0\n" in screen, screen
    assert re.search("Gave up waiting for suspend|resume device has not appeared", screen), screen
    # The console's prompts show no stars, or offer to hide them.  Plymouth may add a colon.
    assert re.search(r"disk root:+\s*\*", screen) and "press TAB" not in screen, screen


def test_moving_a_system(work, monkeypatch):
    monkeypatch.setattr(boot, "TIMEOUT", 1800)
    debian = furnished(work, "grub2-common")
    (release,) = debian.kernels
    debian.run("mkdir -p /boot/grub")
    run(["mke2fs", "-q", "-t", "ext4", "-d", debian.root / "boot", work / "boot", "96M"])
    disks = [work / "boot", blank_disk(work / "new", 380)]

    def steps(*headings):
        return "".join(docs.commands(PAGE, heading) for heading in headings)

    old = boot.plain_disk(debian, f"""
        DEV=/dev/vdc
        gemcrypt-volume() {{
            {{ [ $1 != format ] || echo YES; echo '{volumes.PASSPHRASE.decode()}'; }} |
                command gemcrypt-volume "$@"
        }}
        echo "root is $(findmnt -no SOURCE /)"
        # What systemd would have done
        mount /boot
        modprobe loop
        /lib/systemd/systemd-udevd --daemon
        if grep -qw move /proc/cmdline; then
            {steps("Make the volume", "Rebuild the initramfs", "Copy the system")}
        elif grep -qw keep /proc/cmdline; then
            {steps("Keep it")}
            gemcrypt-check
            grep -m1 vmlinuz /boot/grub/grub.cfg
            echo "UUID is $(findmnt -no UUID /)"
            cat /etc/fstab
        fi
        umount /boot
        sync""", work / "old", {"etc/fstab": "/dev/vda / ext4 defaults 0 1\n"
                                              "/dev/vdb /boot ext4 defaults 0 2\n"})

    def boots(arguments, passphrases):
        screen = boot.directly(debian, release, old, f"{arguments} {boot.AS_INIT}", disks=disks,
                               passphrases=passphrases)
        image = f"initrd.img-{release}"
        os.unlink(debian.root / "boot" / image)
        run(["debugfs", "-R", f"dump {image} {debian.root}/boot/{image}", work / "boot"])
        return screen

    boots("root=/dev/vda move", [])
    assert "root is /dev/vda\n" in boots("root=/dev/vda", [b"one", b"two", b"three"])
    screen = boots("root=/dev/mapper/root keep", [volumes.PASSPHRASE])
    assert "root is /dev/mapper/root\n" in screen, screen
    assert docs.blocks(PAGE, "Keep it", "text")[0] in screen, screen
    uuid = re.search(r"UUID is (\S+)", screen)[1]
    assert re.search(f"vmlinuz.* root=(/dev/mapper/root|UUID={uuid}) ", screen), screen
    assert "\n/dev/vdb /boot ext4 defaults 0 2\n/dev/mapper/root / " in screen, screen
    assert "root is /dev/mapper/root\n" in boots("root=/dev/mapper/root", [volumes.PASSPHRASE])
