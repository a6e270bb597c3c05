# SPDX-License-Identifier: GPL-2.0-only
"""The disks of the tests that boot with volumes of gemcrypt-volume."""

from pathlib import Path

from lab import cache, kernels, system, vm
from lab.guest import blank_disk
from lab.system import System
from shared import boot, packaged, volumes

TABLE = f"root UUID={system.UUID} none initramfs\n"
SMALL = ("data", "keyed", "left", "right", "stock", "keys", "apart")

# Each small volume has a file "note" with its name.  The disk "keys" is plain ext4.
SCRIPT = f"""
    modprobe -a loop dm-mod  # udev would have made their device nodes
    cheap="--pbkdf pbkdf2 --pbkdf-force-iterations 1000"
    mkdir /tmp/files /tmp/keys
    make_volume() {{
        printf %s "$3" >/tmp/key; echo "on $1" >/tmp/files/note
        gemcrypt-volume format -q --key-file /tmp/key --offset 2048 $cheap "${{@:4}}" $2
        gemcrypt-volume open --key-file /tmp/key ${{header-}} $2 data
        mkfs.ext4 -q -b 4096 -O ^has_journal -d /tmp/files /dev/mapper/data 1M
        gemcrypt-volume close data
    }}
    make_volume data /dev/vdb typed
    make_volume keyed /dev/vdc stored --label "Bob's"
    make_volume left /dev/vdd shared
    make_volume right /dev/vde shared
    cryptsetup luksFormat -q --key-file /tmp/key --offset 2048 $cheap /dev/vdf
    header="--header /tmp/keys/header"
    make_volume apart /dev/vdh stored $header --offset 0
    printf stored >/tmp/keys/my.key
    mkfs.ext4 -q -O ^has_journal -L KEYS -d /tmp/keys /dev/vdg

    # To format the root whole would take minutes: it needs only a header and a superblock.
    truncate -s 4M /tmp/small
    printf %s '{volumes.PASSPHRASE.decode()}' >/tmp/key
    gemcrypt-volume format -q --key-file /tmp/key --volume-key-file /share/key --offset 2048 \\
        $cheap /tmp/small
    cryptsetup luksUUID -q --uuid {system.UUID} /tmp/small
    cryptsetup token remove --token-id 31 /tmp/small  # the record of its size
    head -c 1M /tmp/small >/dev/vda
    integritysetup format -q --no-wipe --tag-size 72 --sector-size 4096 \\
        "$(losetup --find --show --offset 1M /dev/vda)"
    sync
"""


def formatted() -> Path:
    """Return a directory with the images of SMALL, and "root", which has no sector written."""
    def build(out: Path) -> None:
        (out / "key").write_bytes(volumes.KEY)
        vm.run(kernels.debian(), f"PATH=$PATH:{volumes.tools()}\n{SCRIPT}", share=out,
               disks=[blank_disk(out / "root", 410),
                      *(blank_disk(out / name, 24 if name == "keys" else 4) for name in SMALL)])

    # The command is no input: the format is frozen, so any build's volumes must open.
    return cache.fixture("boot-volumes", [SCRIPT, str(boot.ROOT_MEGABYTES), volumes.KEY], build)


def with_dracut() -> System:
    """Return a system whose initramfs, which dracut has made, opens the root."""
    base = packaged.debian(system.with_dracut())

    def build(out: Path) -> None:
        debian = base.copy(out / "root")
        debian.write({"etc/gemcrypttab": TABLE, "etc/crypttab": ""})
        debian.run("dracut --force --regenerate-all")

    return System(cache.fixture("packaged-kcxaes-dracut", [str(base.root), TABLE], build) / "root")


def kcxaes_disk(plain: Path, disk: Path) -> Path:
    """Put an ext4 image, which this pads, into the volume that TABLE names."""
    return boot.nc1disk_disk(plain, formatted() / "root", disk, "kc-xaes")
