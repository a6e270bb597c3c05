# SPDX-License-Identifier: GPL-2.0-only
"""File systems that a patched kernel has written, each with tar's archive of it under that kernel.

The module is no input of these fixtures: the formats are frozen, so any build's must open.
"""

from pathlib import Path

from fscrypt import fscrypt_tool
from fscrypt.fscrypt_tool import QUICKLY
from lab import cache, source_kernels, system, vm
from lab.guest import blank_disk
from shared import boot

from . import guest

GUEST = "python3 -m rescue_files.guest"
INPUTS = [Path(guest.__file__), Path(__file__), source_kernels.PATCHES["6.12"]]

PASSPHRASE, PASSWORD, RAW_KEY = b"first", b"password", b"k" * 31 + b"\n"

# /home/private has a passphrase and a raw key, /home/alice a login, and /home/bob another
# passphrase.  The root file system has the login's protector.
SET_UP = f"""
    MNT=/home DIR=/home/private USER_NAME=alice
    preparing_a_file_system
    choosing_the_modes
    encrypting_a_directory <<<{PASSPHRASE.decode()}
    useradd --no-create-home --uid 1234 alice
    chpasswd --crypt-method SHA256 <<<alice:{PASSWORD.decode()}
    a_home_directory <<<{PASSWORD.decode()}

    protector=$(command fscrypt status $DIR | awk '/^PROTECTOR/ {{ getline; print $1 }}')
    policy=$(command fscrypt status $DIR | awk '/^Policy:/ {{ print $2 }}')
    echo {RAW_KEY.decode().strip()} >/tmp/key
    fscrypt metadata create protector /home --source=raw_key --name=spare --key=/tmp/key
    fscrypt metadata add-protector-to-policy --key=/tmp/key --policy=/home:$policy \\
        --protector=/home:$(command fscrypt status /home | awk '/"spare"/ {{ print $1 }}') \\
        --unlock-with=/home:$protector <<<{PASSPHRASE.decode()}

    sed -i s/113/112/ /etc/fscrypt.conf
    mkdir /home/bob
    fscrypt encrypt --source=custom_passphrase --name=bob /home/bob <<<second
    for name in alice bob; do echo "$name's secret" >/home/$name/note; done
    for name in alice bob private; do command fscrypt status /home/$name; done >/status
"""


def by_policy() -> Path:
    """Return a directory with LAYOUT.img, LAYOUT.tar and LAYOUT.json, for each of guest.LAYOUTS."""
    def build(out: Path) -> None:
        disks = [blank_disk(out / f"{layout}.img", 24 if layout == "4k" else 12)
                 for layout in guest.LAYOUTS]
        script = "".join(f"{GUEST} policies {layout} /dev/vd{letter}\n"
                         for layout, letter in zip(guest.LAYOUTS, "abcdef", strict=False))
        vm.run(source_kernels.debug(), script, disks=disks, share=out, timeout=3600, **QUICKLY)

    return cache.fixture("fscrypt-by-policy", INPUTS, build, "writing directories with fscrypt")


def by_tool() -> Path:
    """Return a directory with home.img, home.tar, the root's .fscrypt and the tool's status."""
    base, script = system.debian(), fscrypt_tool.functions("/dev/vdb") + SET_UP

    def build(out: Path) -> None:
        with cache.scratch() as work:
            disks = [boot.plain_disk(base, script, work / "root"),
                     fscrypt_tool.blank_file_system(out / "home.img")]
            vm.run(source_kernels.debug(), f"""
                {fscrypt_tool.IN_THE_SYSTEM}
                mount -o remount,noatime /mnt/home
                {GUEST} everything /mnt/home/private
                sync
                {guest.TAR} -cf /share/home.tar -C /mnt/home .
                cp -R /mnt/.fscrypt /mnt/status /share
                umount /mnt/home""", disks=disks, share=out, timeout=3600, **QUICKLY)

    return cache.fixture("fscrypt-by-tool", [*INPUTS, script], build,
                         "writing directories with the fscrypt tool")
