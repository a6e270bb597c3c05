# SPDX-License-Identifier: GPL-2.0-only
"""Boot an installed system as a machine would: with its own kernel and initramfs."""

import os
import re
import select
import shutil
import struct
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lab import cache, guest, vm
from lab.host import CHECKOUT, Command, LabError, run, tail, tool
from lab.system import CIPHER, STAND_INS, UUID, System

from . import volumes

QUESTION = "unlock disk|[Ee]nter passphrase"
# Plymouth repeats a prompt, with one more star, for each key that is pressed.
PROMPT = re.compile(rf"({QUESTION})(?!.*\*)")
HEADER_SIZE = 1 << 20
TIMEOUT = 600

ROOT_MEGABYTES = 384
# What a system needs only to build something, or not at all
BALLAST = """{root,srv,tmp}/* usr/{include,libexec/gcc,src}/* usr/bin/{git*,scalar,x86_64-*}
    usr/lib/{gcc,git-core,python3*,udev/hwdb.d} usr/share/{doc,i18n,lintian,man,perl,zoneinfo}
    usr/lib/x86_64-linux-gnu/{*.a,lib?san*,libhwasan*,libicu*,libproto[bc].*,gconv,perl,perl5}
    var/cache/apt/* var/lib/{apt/lists,dpkg/info}/*"""
# What takes an emulated CPU seconds at each boot, and has no bearing on a volume
IDLE_UNITS = """etc/systemd/system/sysinit.target.wants/*
    usr/lib/systemd/system/sysinit*/*{mount,binfmt,flush,machine-id,random,repart,sysusers,utmp}*
    usr/lib/systemd/system-generators/*{getty,gpt,integrity,rc-local,run-,system-up,sysv,verity}*"""
ONLY_DISKS = "[Service]\nExecStart=\nExecStart=udevadm trigger --action=add -s block -s misc\n"
MAIN = """\
#!/bin/sh
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
mkdir -p /dev/shm
mount -t securityfs none /sys/kernel/security 2>/dev/null
bash -eu -o pipefail /script
echo "lab: script exited with $?"
reboot -ff
"""
SERVICE = "[Service]\nType=oneshot\nStandardInput=tty\nExecStart=/main\n"

# Arguments that start the script: as a service, or in systemd's place, which is much quicker.
UNDER_SYSTEMD = "systemd.unit=main.service"
AS_INIT = "init=/main"
DRACUT_AS_INIT = f"{AS_INIT} rd.luks.uuid={UUID} rd.luks.name={UUID}=root"
CMDLINE = (f"console=ttyS0 {guest.CMDLINE} loglevel=5 cryptomgr.notests rw rd.retry={TIMEOUT} "
           f"systemd.show_status=error systemd.default_timeout_start_sec={TIMEOUT}")
ESCAPES = re.compile(r"\x1b\[[0-9;=?]*[A-Za-z]|\r")

# A script's lines that assert_booted() looks for.
REPORT = """
    uname -r
    cryptsetup status root
    grep '^driver' /proc/crypto
    findmnt -no SOURCE /
"""


def assert_booted(screen: str, release: str, cipher: str = CIPHER,
                  driver: str = "daryainoor-aesni(aes-aesni)") -> None:
    assert f"\n{release}\n" in screen, screen
    assert re.search(rf"type: +LUKS2\n +cipher: +{re.escape(cipher)}\n", screen), screen
    # The inner cipher was chosen in the initramfs, so the accelerated driver was there.
    assert driver in screen, screen
    assert "\n/dev/mapper/root\n" in screen, screen


def plain_disk(system: System, script: str, disk: Path,
               files: Mapping[str, str] | None = None, *, whole: bool = False) -> Path:
    """Make an ext4 image of a system that runs a script once it has booted.

    It has no fstab.  files are added to the image, or replace the system's.
    Only a whole system keeps what it takes to build a module.
    """
    files = {"script": script, "main": MAIN, "etc/systemd/system/main.service": SERVICE,
             "etc/systemd/system/systemd-udev-trigger.service.d/disks.conf": ONLY_DISKS,
             **(files or {})}
    tree = disk.with_suffix(".tree")
    patterns = f"proc/* sys/* {IDLE_UNITS} {'' if whole else BALLAST}".split()
    paths = run(["bash", "-c", f"printf '%s\\n' {' '.join(patterns)}"], system.root)
    left_out = {f"{system.root}/{path}" for path in paths.splitlines()}
    shutil.copytree(system.root, tree, symlinks=True, copy_function=os.link,
                    ignore=lambda place, names: [n for n in names if f"{place}/{n}" in left_out])
    for name in (*STAND_INS, "etc/fstab", *files):
        if name != "usr/bin/sudo":
            (tree / name).unlink(missing_ok=True)
    System(tree).write(files)
    run(["mke2fs", "-q", "-t", "ext4", "-b", "4096", "-O", "^has_journal", "-d", tree, disk,
         "3G" if whole else f"{ROOT_MEGABYTES}M"])
    shutil.rmtree(tree)
    return disk


def _append_encrypted(algorithm: str, plain: Path, disk: Path) -> Path:
    program = disk.with_suffix(".encrypt")
    run(["cc", "-O2", "-I", CHECKOUT / "lib", "-o", program,
         CHECKOUT / "selftests/shared/encrypt-image.c", volumes.tools() / "native/libgemcrypt.a"])
    key = disk.with_suffix(".key")
    key.write_bytes(volumes.KEY)
    run(["sh", "-c", '"$0" "$1" "$2" <"$3" >>"$4"', program, algorithm, key, plain, disk])
    return disk


def encrypted_disk(plain: Path, disk: Path) -> Path:
    """Put an image into a DaryaiNoor LUKS2 volume, whose header cryptsetup has made."""
    disk.write_bytes((volumes.made() / "root").read_bytes()[:HEADER_SIZE])
    return _append_encrypted("daryainoor", plain, disk)


def nc1disk_disk(plain: Path, empty: Path, disk: Path, algorithm: str = "nc1disk") -> Path:
    """Put an image, which this pads, into a copy of an AEAD's volume under volumes.KEY.

    The volume's data must start at HEADER_SIZE, and have 4096-byte sectors.
    """
    with empty.open("rb") as file:
        file.seek(HEADER_SIZE)
        log2_run, record_size, sectors = struct.unpack("<9xBH4xQ", file.read(24))
        runs = -(-sectors >> log2_run)
        after_journal = 512 * sectors + runs * record_size * (1 << log2_run) // 8
        file.seek(0)
        disk.write_bytes(file.read(empty.stat().st_size - after_journal))
    assert plain.stat().st_size <= 512 * sectors
    os.truncate(plain, 512 * sectors)
    return _append_encrypted(algorithm, plain, disk)


def machine(system: System, release: str, disk: Path, arguments: str, *,
            disks: Sequence[Path] = (), keep: bool = False) -> Command:
    """Return the command that boots from a disk, which keeps what is written to it only if told."""
    program, _, _, cpu = vm.MACHINES["amd64"]
    kernel = system.root / f"boot/vmlinuz-{release}"
    if "CONFIG_PVH=y" in (system.root / f"boot/config-{release}").read_text():
        kernel = vm.unpacked(kernel)
    return [
        tool(program), "-nodefaults", "-no-user-config", "-display", "none", "-nic", "none",
        "-no-reboot", "-accel", "tcg", "-cpu", cpu, "-m", "1024", "-serial", "stdio",
        "-drive", f"{vm.drive(disk, snapshot=not keep)},if=virtio",
        *(word for path in disks for word in ("-drive", f"{vm.drive(path)},if=virtio")),
        "-kernel", kernel, "-initrd", system.root / f"boot/initrd.img-{release}",
        "-append", f"{CMDLINE} {vm.QUICK_BOOT} {arguments}"]


def directly(system: System, release: str, disk: Path, arguments: str, *,
             disks: Sequence[Path] = (),
             passphrases: Sequence[bytes] = (volumes.PASSPHRASE,)) -> str:
    """Boot from a disk, which is left as it was, and return what the console showed.

    disks        raw images, which become /dev/vdb and so on, and keep what is written to them.
    passphrases  the answers to the prompts, in order.  One prompt more is an error, as is none.
    """
    command = machine(system, release, disk, arguments, disks=disks)
    screen = converse(command, PROMPT, [each + b"\n" for each in passphrases])
    if passphrases and not re.search(QUESTION, screen):
        raise LabError(f"the machine never asked for the passphrase:\n{tail(screen)}")
    return guest.Result(screen, screen).check().output


def from_daryainoor(system: System, release: str, arguments: str, script: str = "") -> str:
    """Boot from a DaryaiNoor volume, check that it was one, and return what the console showed."""
    with cache.scratch() as work:
        disk = encrypted_disk(plain_disk(system, REPORT + script, work / "plain"), work / "disk")
        screen = directly(system, release, disk, f"root=/dev/mapper/root {arguments}")
    assert_booted(screen, release)
    return screen


def converse(command: Command, prompt: re.Pattern[str], answers: Iterable[bytes],
             until: str = "Press Enter for maintenance") -> str:
    """Type the next answer at each prompt of a machine's console, and return what that showed."""
    raw, screen, answered, keys = b"", "", 0, iter(answers)
    deadline = time.monotonic() + TIMEOUT
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, bufsize=0) as machine:
        assert machine.stdin and machine.stdout
        try:
            while until not in screen:
                if time.monotonic() > deadline:
                    raise LabError(f"the machine timed out:\n{tail(screen)}")
                if select.select([machine.stdout], [], [], 1)[0]:
                    if not (data := os.read(machine.stdout.fileno(), 65536)):
                        break
                    raw += data
                    screen = ESCAPES.sub("", raw.decode(errors="replace"))
                # Type only after a second's quiet, since a prompt discards what came early.
                elif prompt.search(screen, answered):
                    if not (answer := next(keys, None)):
                        raise LabError(f"the machine asked once too often:\n{tail(screen)}")
                    machine.stdin.write(answer)
                    answered = len(screen)
        finally:
            machine.kill()
    return screen
