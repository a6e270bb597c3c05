# SPDX-License-Identifier: GPL-2.0-only
"""Boots that fail: gemcrypt-check says so beforehand, and the initramfs can mend a damaged root."""

import re
import shutil

import pytest

from lab import cache, docs
from lab.host import CHECKOUT
from shared import boot, volumes

from . import sealed_root
from .test_volume_boot import PAGE, system_with_table

pytestmark = pytest.mark.slow

GOOD = "keyed LABEL=Bob's /etc/my.key"
MOUNT = "/dev/mapper/keyed /mnt ext4 ro"
# gemcrypttab, fstab, and what the check says.  The journal of /dev/vdc is damaged.
CASES = {
    "good": (f"{GOOD}\nspare UUID=1234 none nofail",
             f"{MOUNT}\n/dev/mapper/spare /srv ext4 nofail", None),
    "label": ("keyed LABEL=Bobs /etc/my.key", MOUNT, "would wait for LABEL=Bobs"),
    "no-table": (GOOD, MOUNT.replace("keyed", "kyed"), "which no table makes"),
    "nofail": ("keyed UUID=1234 /etc/my.key nofail", MOUNT, "its volume keyed has nofail"),
    "damaged": ("keyed /dev/vdc /etc/my.key", MOUNT, "/dev/vdc: it has a damaged journal"),
}
# The sandbox's settings for dracut name this path.
REAL_DMSETUP = {"usr/bin/dmsetup": '#!/bin/sh\nexec /usr/sbin/dmsetup "$@"\n'}


@pytest.fixture
def work():
    with cache.scratch() as directory:
        yield directory


def zero(path, at):
    with open(path, "r+b") as file:
        file.seek(at)
        file.write(bytes(512))


def damage_journal(path):
    zero(path, boot.HEADER_SIZE + 8192)


@pytest.mark.parametrize("case", CASES)
def test_the_check_agrees_with_the_boot(case, work):
    """The root is not encrypted.  The check runs first, and then hands over to systemd."""
    table, fstab, says = CASES[case]
    debian = packaged_without_volumes(work)
    disks = [shutil.copy(sealed_root.formatted() / "keyed", work / name) for name in "bc"]
    if case == "damaged":
        damage_journal(disks[1])
    disk = boot.plain_disk(debian, "cat /mnt/note", work / "plain", {
        "etc/gemcrypttab": f"{table}\n", "etc/fstab": f"{fstab}\n", "etc/my.key": "stored",
        "first": "#!/bin/sh\nexport PATH=/usr/sbin:/usr/bin\nmkdir -p /dev/shm\n"
                 "gemcrypt-check --quiet; echo check: $?\nexec /lib/systemd/systemd\n"})
    screen = boot.converse(boot.machine(
        debian, debian.kernels[0], disk,
        f"root=/dev/vda init=/first {boot.UNDER_SYSTEMD}",
        disks=disks[:1 + (case == "damaged")]), boot.PROMPT, [], until="emergency mode")
    if says:
        assert re.search(rf"(?s)PROBLEM [^\n]*{says}.*check: 1\n.*emergency mode", screen), screen
    else:
        assert re.search(r"(?s)check: 0\n.*on keyed\n", screen), screen


def packaged_without_volumes(work):
    debian = system_with_table().copy(work / "system")
    debian.write({"etc/gemcrypttab": "", "etc/systemd/system.conf.d/wait.conf":
                  "[Manager]\nDefaultDeviceTimeoutSec=60\n"})
    debian.run("update-initramfs -u")
    return debian


def test_a_headless_root_without_its_key(work):
    debian = system_with_table().copy(work / "system")
    debian.write({"etc/gemcrypttab": "root /dev/vda /etc/root.key initramfs,headless\n",
                  "etc/root.key": volumes.PASSPHRASE.decode()})
    debian.run("update-initramfs -u")
    assert "PROBLEM  volume root is headless" in debian.attempt("gemcrypt-check").stdout
    screen = boot.converse(
        boot.machine(debian, debian.kernels[0], sealed_root.formatted() / "root",
                     "root=/dev/mapper/root"), boot.PROMPT, [], until="forbids asking")
    assert "cannot read a key from /etc/root.key" in screen and "forbids asking" in screen, screen


@pytest.mark.parametrize("builder", ["initramfs-tools", "dracut"])
def test_mending_the_root(builder, work):
    debian = system_with_table() if builder == "initramfs-tools" else sealed_root.with_dracut()
    (release,) = debian.kernels
    rebuild = "dracut --force /boot/initrd.img-*" if builder == "dracut" else "update-initramfs -u"
    disk = sealed_root.kcxaes_disk(boot.plain_disk(debian, f"""
        findmnt -no SOURCE /
        dd if=/dev/mapper/root bs=1M skip=380 iflag=direct of=/dev/null
        rm /etc/gemcrypttab
        cp /boot/initrd.img-* /tmp/old
        ! {rebuild} || exit
        cmp /boot/initrd.img-* /tmp/old""", work / "plain", REAL_DMSETUP), work / "root")
    damage_journal(disk)
    zero(disk, disk.stat().st_size - (1 << 20))

    page = (CHECKOUT / PAGE).read_text()
    arguments = re.search(rf"^\* {builder}: ``(.*?)``", page, re.MULTILINE)[1]
    lines = [*(docs.blocks(PAGE, "Under dracut", "sh") if builder == "dracut" else []),
             docs.commands(PAGE, "Mend the root")]
    typed = "DEV=/dev/vda; " + "; ".join("\n".join(lines).replace("\n\n", "\n").splitlines())
    passphrase = volumes.PASSPHRASE.decode()
    answers = [""] * (builder == "dracut") + [typed, passphrase, "YES", passphrase, "YES"]
    screen = boot.converse(
        # With a value for panic=, initramfs-tools starts no shell.
        boot.machine(debian, release, disk, f"root=/dev/mapper/root panic= {arguments}", keep=True),
        re.compile(r"\(initramfs\) |Press Enter|:/\S*# |Enter passphrase|Type YES"),
        [f"{answer}\n".encode() for answer in answers], until="Restarting system")
    assert "has a damaged journal" in screen and "erased 4096 bytes" in screen, screen

    screen = boot.directly(debian, release, disk, f"root=/dev/mapper/root {boot.AS_INIT}")
    assert "/dev/mapper/root\n" in screen, screen
    assert "refusing to make an initramfs that cannot unlock: root" in screen, screen
