# SPDX-License-Identifier: GPL-2.0-only
"""The commands in dm-crypt.rst, and the traps that it warns of."""

import re

import pytest

from lab import cache, cryptsetup, docs, kbuild, kernels, system, vm
from lab.guest import blank_disk
from lab.host import CHECKOUT
from lab.matrix import USER_MODE, run_on
from lab.system import CIPHER
from model import gem
from shared import boot

DM_CRYPT = "Documentation/dm-crypt.rst"
HEADERLESS = "Documentation/headerless.rst"

# Type the passphrase for the user, and hash it cheaply.
PREAMBLE = """
    cd /share
    DEV=/dev/vda
    cryptsetup() {
        local cheap="--pbkdf pbkdf2 --pbkdf-force-iterations 1000"
        case $1 in
        luksFormat) set -- "$@" $cheap -o 4096 ;;
        reencrypt) set -- "$@" $cheap --hotzone-size 1M ;;
        esac
        command cryptsetup "$@" <<<passphrase
    }
    refuse() { if "$@"; then echo "accepted: $*"; exit 1; fi; }
"""
CREATE, CLOSE = docs.blocks(DM_CRYPT, "A LUKS2 volume")


def recipe(heading):
    return docs.commands(DM_CRYPT, heading)


def guest(script, share, series=USER_MODE, **disks):
    """Run a script with blank disks of these names and MiB.  Return a reader of what it left."""
    run_on(series, PREAMBLE + script, share=share,
           disks=[blank_disk(share / name, size) for name, size in disks.items()])
    return lambda name: (share / name).read_bytes()


@pytest.mark.parametrize("series", [pytest.param("6.12", marks=pytest.mark.slow), USER_MODE])
def test_volumes(series, tmp_path):
    choose, format_, open_, fill, remove = docs.blocks(HEADERLESS, "With an AEAD")
    read = guest(f"""
        {CREATE}
        echo precious >/mnt/file
        {CLOSE}
        cryptsetup open $DEV secret; cryptsetup luksSuspend secret; cryptsetup luksResume secret
        mount /dev/mapper/secret /mnt; grep precious /mnt/file
        {CLOSE}
        cryptsetup luksDump $DEV >luks.txt

        # A disk with 4096-byte sectors, and one with an odd number of small ones
        modprobe loop
        for shape in 4096:4194304 512:4194816; do
            truncate -s ${{shape#*:}} /tmp/disk
            DEV=$(losetup --find --show --sector-size ${{shape%:*}} /tmp/disk)
            {CREATE}
            [ $(blockdev --getss /dev/mapper/secret) = ${{shape%:*}} ]
            {CLOSE}
            losetup -d $DEV
        done

        DEV=/dev/vdb
        {docs.commands(HEADERLESS, "With DaryaiNoor")}
        dd if=/dev/zero of=/dev/mapper/secret bs=4096 count=1 oflag=direct
        cryptsetup close secret
        dd if=$DEV of=plain.raw bs=512 count=1 iflag=direct

        DEV=/dev/vdc
        {choose}{format_}{open_}
        refuse dd if=/dev/mapper/sealed of=/dev/null bs=4096 count=1 iflag=direct 2>unwritten.txt
        {fill}{remove}
        (PATH={cryptsetup.stock("2.8")}:$PATH; {open_})  # its dump has other words
        e2fsck -fn /dev/mapper/sealed
        cat /dev/mapper/sealed >/dev/null
        {remove}
        mv sealed.key right.key; head -c 32 /dev/urandom >sealed.key
        {open_}
        refuse dd if=/dev/mapper/sealed of=/dev/null bs=4096 count=1 iflag=direct 2>wrong-key.txt
        {remove}
        # The same commands open a volume that was made with larger sectors.
        wipefs -a $DEV; integritysetup format -q --tag-size $TAG --sector-size 4096 --no-wipe $DEV
        {open_}
        [ $(blockdev --getss /dev/mapper/sealed) = 4096 ]
        {remove}

        DEV=/dev/vdb; cp /dev/vda $DEV
        rmmod gemcrypt; echo /bin/false >/proc/sys/kernel/modprobe
        refuse cryptsetup open $DEV secret 2>missing.txt
        refuse cryptsetup luksFormat --cipher '{CIPHER}' --key-size 256 $DEV 2>>missing.txt
        refuse cryptsetup isLuks $DEV
        """, tmp_path, series, luks=4, plain=4, sealed=4)

    assert re.search(rb"cipher: capi:daryainoor\(aes\)-plain64.*Cipher: +aes-xts-plain64",
                     read("luks.txt"), re.DOTALL)
    assert b"precious" not in read("luks")
    assert read("plain.raw") == gem.encrypt("daryainoor", read("plain.key"), bytes(32), bytes(512))
    for name in "unwritten.txt", "wrong-key.txt":
        assert re.search(b"multibyte|Input/output error", read(name))
    messages = re.findall(r"^``(.*)``\n   \S", (CHECKOUT / DM_CRYPT).read_text(), re.MULTILINE)
    assert len(messages) == 2
    for message in messages:
        assert re.search(".*".join(map(re.escape, message.split("..."))).encode(),
                         read("missing.txt"))


def test_trim_and_resizing(tmp_path):
    read = guest(f"""
        modprobe loop; truncate -s 32M /tmp/disk
        DISK=$(losetup --find --show --partscan /tmp/disk) PART=1 SIZE=24M
        DEV=${{DISK}}p1
        printf 'label: gpt\\n,12M\\n' | sfdisk $DISK
        # Left to itself, ext4 writes its inode tables some seconds after the mount.  That
        # would take up room in /tmp/disk between the two measurements.
        mkfs.ext4() {{ command mkfs.ext4 -E lazy_itable_init=0 "$@"; }}
        # What cryptsetup would choose if this disk had 4096-byte physical sectors
        {CREATE.replace("luksFormat", "luksFormat --sector-size 4096")}
        echo precious >/mnt/file
        head -c 4M /dev/zero >/mnt/junk; sync; rm /mnt/junk; sync
        refuse fstrim /mnt
        du -k /tmp/disk >used
        {recipe("TRIM")}
        du -k /tmp/disk >>used
        {recipe("Resizing")}
        {CLOSE}
        resize_to() {{ echo ",$1" | sfdisk -N $PART $DISK; }}
        resize_to $((24 * 2048 + 7))
        refuse cryptsetup open $DEV secret
        resize_to $SIZE
        cryptsetup open $DEV secret
        dmsetup table secret | grep allow_discards
        e2fsck -fn /dev/mapper/secret
        dumpe2fs -h /dev/mapper/secret >ext4.txt
        debugfs -R 'cat file' /dev/mapper/secret >file
        """, tmp_path)

    before, after = map(int, read("used").split()[::2])
    assert before - after >= 4096
    assert re.search(rb"Block count: +%d\n" % (22 << 8), read("ext4.txt"))
    assert read("file") == b"precious\n"


def test_conversions(tmp_path):
    convert, after_a_crash = recipe("Moving from XTS"), recipe("After a crash")
    rekey = recipe("Changing the volume key")
    read = guest(f"""
        on() {{ local PATH=$1:$PATH; eval "$2"; }}
        convert() {{ {convert} }}
        rekey() {{ {rekey} }}
        record() {{
            cryptsetup luksDump $DEV >$1.txt
            cryptsetup luksDump -q --dump-volume-key --volume-key-file /tmp/$1.key $DEV
            cp /tmp/$1.key .; dd if=/dev/vda of=$1.raw bs=4096 skip=512 count=1 iflag=direct
        }}
        old_releases_refuse() {{
            for release in {cryptsetup.stock("2.6")} {cryptsetup.stock("2.7")}; do
                cp /dev/vda /tmp/before; refuse on $release $1; cmp /dev/vda /tmp/before
            done
        }}
        modprobe -a dm-flakey
        dmsetup create disk --table "0 8192 linear /dev/vda 0"; DEV=/dev/mapper/disk
        under_the_data() {{
            printf '0 4096 linear /dev/vda 0\\n4096 4096 %s\\n' "$*" | dmsetup load disk
            dmsetup resume disk
        }}
        head -c 2M /dev/urandom >data
        cryptsetup luksFormat --cipher aes-xts-plain64 --sector-size 4096 $DEV
        cryptsetup open $DEV secret; cp data /dev/mapper/secret; cryptsetup close secret
        old_releases_refuse convert
        PATH={cryptsetup.stock("2.8")}:$PATH

        # Failing writes leave the header as a crash would.
        under_the_data flakey /dev/vda 4096 0 1 1 error_writes
        refuse convert
        under_the_data linear /dev/vda 4096
        refuse cryptsetup reencrypt --resume-only $DEV
        {after_a_crash}
        record converted

        old_releases_refuse rekey
        cryptsetup open $DEV secret
        rekey
        cmp data /dev/mapper/secret
        cryptsetup close secret
        record rekeyed
        {recipe("Making the sectors smaller")}
        record smaller

        cryptsetup luksAddKey --pbkdf pbkdf2 --pbkdf-force-iterations 1000 $DEV /tmp/rekeyed.key
        opens() {{ cryptsetup open --test-passphrase --key-file /tmp/rekeyed.key $DEV; }}
        opens
        cryptsetup reencrypt --key-slot $(awk '/: luks2$/ {{ print $1 + 0 }}' smaller.txt) $DEV
        refuse opens
        """, tmp_path, disk=4)

    assert read("converted.key") != read("rekeyed.key")
    for step, size in ("converted", 4096), ("rekeyed", 4096), ("smaller", 512):
        assert re.findall(rb"[Cc]ipher: +(\S+)", read(f"{step}.txt")) == [CIPHER.encode(),
                                                                         b"aes-xts-plain64"]
        assert len(key := read(f"{step}.key")) == 32
        assert read(f"{step}.raw")[:size] == gem.encrypt("daryainoor", key, bytes(32),
                                                         read("data")[:size])


def with_the_module():
    """Return a Debian system whose root is not encrypted, and that has the module alone."""
    def build(out):
        debian = base.copy(out / "root")
        debian.clone_checkout()
        debian.run(f"""
            make -C gemcrypt install KDIR=/lib/modules/{debian.kernels[0]}/build
            rm /etc/crypttab; update-initramfs -u""")

    base = system.debian()
    return system.System(cache.fixture("system-module", [str(base.root), *kbuild.sources()], build,
                                       "installing the module in Debian") / "root")


def test_crypttab_and_swap_at_boot(tmp_path):
    read = guest(f"""
        {CREATE}
        echo precious >/mnt/file
        {CLOSE}
        {recipe("Opening it at boot")}
        printf 'label: gpt\\n,4M\\n' | sfdisk /dev/vdb; DEV=$(readlink -f /dev/vdb)1
        {recipe("Swap and hibernation")}
        cp /etc/crypttab /etc/fstab .
        """, tmp_path, luks=8, swap=8)

    debian = with_the_module()
    [release] = debian.kernels
    files = {f"etc/{name}": read(name).decode() for name in ("crypttab", "fstab")}
    # On a busy host, udev takes longer than systemd's 90 seconds to find the disks.
    files["etc/systemd/system.conf"] = f"[Manager]\nDefaultDeviceTimeoutSec={boot.TIMEOUT}\n"
    with cache.scratch() as work:
        disk = boot.plain_disk(debian, """
            systemctl start local-fs.target swap.target
            cat /mnt/file; dmsetup table swap; lsblk -no MOUNTPOINT /dev/mapper/swap
            """, work / "disk", files)
        screen = boot.directly(debian, release, disk, f"root=/dev/vda {boot.UNDER_SYSTEMD}",
                               disks=[tmp_path / "luks", tmp_path / "swap"],
                               passphrases=[b"passphrase"])
    assert re.search(rf"precious\n0 8192 crypt {re.escape(CIPHER)} 0{{64}} (?!.*sector_size).*\n"
                     r"\[SWAP\]\n", screen), screen


def test_bench_fio():
    bench = docs.commands("Documentation/benchmark.rst", "Measuring your own machine")
    result = vm.run(kernels.debian(), f"""
        export FIO_RUNTIME=50ms FIO_MEBIBYTES=2
        {bench}
        [ ! -e /sys/module/brd ]
        modprobe brd rd_nr=1; echo precious >/dev/ram0
        if {bench} then exit 1; fi
        [ "$(head -c 8 /dev/ram0)" = precious ]
        [ "$(dmsetup ls)" = "No devices found" ]
    """)
    rows = re.findall(r"^(\S+) +(on|off|-)((?: +\d+\.\d){4})$", result.output, re.MULTILINE)
    ciphers = ("aes-xts-plain64", "kohinoor", "daryainoor-128", "daryainoor-256")
    assert [row[:2] for row in rows] == [
        ("none", "-"), *((cipher, queues) for cipher in ciphers for queues in ("on", "off"))]
    assert all(any(map(float, row[2].split())) for row in rows)
    assert "there are RAM disks already" in result.output
