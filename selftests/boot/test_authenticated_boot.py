# SPDX-License-Identifier: GPL-2.0-only
"""Debian 12, with our packages and no patch, boots from nc1disk.

Its initramfs also opens a volume of DaryaiNoor with HMAC, and systemd one more from crypttab.
"""

import hashlib
import re
import shutil

import pytest

from lab import cache, docs, kernels, system, vm
from lab.guest import blank_disk
from lab.host import CHECKOUT, run
from shared import boot, packaged, volumes

pytestmark = pytest.mark.xdist_group("authenticated")

PAGE = "Documentation/authenticated.rst"
CRYPTTAB, FSTAB = docs.blocks(PAGE, "Opening it at boot", "text")
VAULT_UUID = re.search(r"UUID=(\S+)", CRYPTTAB)[1]
HMAC_UUID = "0b0075ed-9e3c-4a41-8d5c-6c1f2a7d0002"
RANDOM = volumes.DATA[:65536]
SUM = hashlib.sha256(RANDOM).hexdigest()

ROOT = "root=/dev/mapper/root"
# What opens the two volumes, in an initramfs that was not made on this machine.
CRYPTOPTS = (f"cryptopts=target=root,source=UUID={system.UUID},luks "
             f"cryptopts=target=early,source=UUID={HMAC_UUID},luks")
RD_LUKS = f"rd.luks.name={system.UUID}=root rd.luks.name={HMAC_UUID}=early"
REPORT = f"""
    {boot.REPORT}
    cryptsetup status early
    mount -r /dev/mapper/early /mnt
    sha256sum /mnt/random
"""


@pytest.fixture(scope="module")
def formatted():
    """Return a directory with the images root, vault and early, as stock cryptsetup made them."""
    script = CHECKOUT / "selftests/boot/disks.sh"
    uuids = f"{system.UUID} {VAULT_UUID} {HMAC_UUID}"

    def build(out):
        (out / "key").write_bytes(volumes.KEY)
        (out / "random").write_bytes(RANDOM)
        vm.run(kernels.debian("6.12"),
               f"CRYPTSETUP=/usr/sbin/cryptsetup TYPED='{volumes.PASSPHRASE.decode()}' "
               f"{script} {uuids}", share=out,
               disks=[blank_disk(out / "root", 400), blank_disk(out / "vault", 6),
                      blank_disk(out / "early", 6)])

    return cache.fixture("authenticated-disks",
                         [script, uuids, str(boot.ROOT_MEGABYTES), volumes.KEY,
                          volumes.PASSPHRASE, RANDOM], build)


@pytest.fixture(scope="module")
def installed():
    return packaged.debian()


@pytest.fixture
def work():
    with cache.scratch() as directory:
        yield directory


def root_disk(debian, script, files, formatted, work):
    plain = boot.plain_disk(debian, REPORT + script, work / "plain", files)
    return boot.nc1disk_disk(plain, formatted / "root", work / "sealed")


def boots(debian, disk, arguments, formatted, work, more=()):
    """Boot with the HMAC volume as /dev/vdb, and check both volumes."""
    (release,) = debian.kernels
    disks = [shutil.copy(formatted / "early", work / "early"), *more]
    screen = boot.directly(debian, release, disk, f"{ROOT} {arguments}", disks=disks,
                           passphrases=[volumes.PASSPHRASE] * (1 + len(disks)))
    boot.assert_booted(screen, release, "nc1disk(aes)-random", "nc1disk-aesni(aes-aesni)")
    assert re.search(r"cipher: +daryainoor\(aes\)-random\n(.*\n)* +integrity: hmac", screen), screen
    assert f"{SUM}  /mnt/random\n" in screen, screen
    return screen


def test_initramfs_tools_and_systemd(installed, formatted, work):
    disk = root_disk(installed, "cryptsetup status vault; sha256sum /srv/random",
                     {"etc/crypttab": CRYPTTAB, "etc/fstab": FSTAB}, formatted, work)
    screen = boots(installed, disk, f"{CRYPTOPTS} {boot.UNDER_SYSTEMD}", formatted, work,
                   [shutil.copy(formatted / "vault", work / "vault")])
    assert re.search(r"vault is active.*\n.*LUKS2\n +cipher: +nc1disk\(aes\)-random\n", screen)
    assert f"{SUM}  /srv/random\n" in screen, screen


@pytest.mark.slow
@pytest.mark.parametrize("generator", ["initramfs-tools", "dracut"])
def test_an_initramfs_made_on_the_volume(generator, installed, formatted, work):
    """The generator sees the real devices only in a guest.  What it makes there must boot too."""
    debian = installed.copy(work / "root")
    (release,) = debian.kernels
    if generator == "dracut":
        debian.write({
            "etc/dracut.conf.d/guest.conf": 'compress="zstd -1"\nearly_microcode=no\n'
                                            'install_items+=" /etc/systemd/system.conf "\n',
            "etc/systemd/system.conf": f"[Manager]\nDefaultDeviceTimeoutSec={boot.TIMEOUT}\n"})
        debian.run("apt-get install dracut initramfs-tools-core-")
    first, second = (RD_LUKS, RD_LUKS) if generator == "dracut" else (CRYPTOPTS, "")

    disk = root_disk(debian, f"""
        if grep -q rebuild /proc/cmdline; then
            DEV=/dev/vda
            {docs.commands(PAGE, "A root file system")}
            {docs.commands(PAGE, f"With {generator}")}
            tar -C /boot -cf /dev/vdc initrd.img-{release}
            sync
        fi""", {"etc/crypttab": f"early UUID={HMAC_UUID} none luks,initramfs\n",
                "etc/fstab": "/dev/mapper/root / ext4 defaults 0 1\n"}, formatted, work)
    archive = blank_disk(work / "archive", 128)
    screen = boots(debian, disk, f"{first} {boot.AS_INIT} rebuild", formatted, work, [archive])
    if generator == "initramfs-tools":
        [harmless] = docs.blocks(PAGE, "With initramfs-tools", "text")
        assert harmless in screen, screen
    (debian.root / f"boot/initrd.img-{release}").unlink()
    run(["tar", "-C", debian.root / "boot", "-xf", archive])
    boots(debian, disk, f"{second} {boot.AS_INIT}", formatted, work)
