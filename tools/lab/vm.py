# SPDX-License-Identifier: GPL-2.0-only
"""Run a script in a QEMU guest that has no network."""

import lzma
import shlex
import struct
from collections.abc import Sequence
from pathlib import Path

from . import cache, guest, kbuild, roots
from .guest import Result
from .host import CHECKOUT, Command
from .host import run as run_on_host
from .kernels import Kernel

# The emulator, its board, the console, and a CPU with AES and carry-less multiplication.
# QEMU 7.2 offers VAES but computes it wrongly, and ERMS makes it copy byte by byte.
MACHINES = {
    "amd64": ("qemu-system-x86_64", "pc", "ttyS0", "max,vaes=off,la57=off,erms=off"),
    "arm64": ("qemu-system-aarch64", "virt", "ttyAMA0", "cortex-a72"),
}
DRIVERS = ("virtio_pci", "virtio_blk", "virtio_rng", "9pnet_virtio", "9p", "crc32c", "ext4")
NINE_P = "trans=virtio,version=9p2000.L,msize=512000"
# A kernel patches its own code as it boots.  On a busy host, QEMU can then let another CPU run a
# stale breakpoint, which is an oops.  So the other CPUs start only with the script.
START_CPUS = "echo 1 | tee /sys/devices/system/cpu/cpu[1-9]*/online >/dev/null; "
# Emulated, the self-tests of the kernel's own algorithms and ACPI's routing of interrupts take
# seconds, and security modules, accounting and huge pages slow every process.  The console shows
# only warnings until the initramfs starts.
QUICK_BOOT = ("cryptomgr.notests acpi=noirq no_timer_check loglevel=5 lsm=capability audit=0 psi=0 "
              "cgroup_disable=memory randomize_kstack_offset=off transparent_hugepage=never")


def unpacked(image: Path) -> Path:
    """Return the ELF file in one of Debian's amd64 kernels, for QEMU to boot in its place.

    A guest would take seconds to decompress it.
    """
    def unpack(out: Path) -> None:
        # The setup header says where the payload is.  Its last four bytes are a length.
        offset, size = struct.unpack_from("<II", packed, 0x248)
        payload = packed[(packed[0x1f1] + 1) * 512 + offset:][:size - 4]
        if payload.startswith(b"\xfd7zXZ"):
            (out / "vmlinux").write_bytes(lzma.decompress(payload))
        else:
            (out / "vmlinux.zst").write_bytes(payload)
            run_on_host(["zstd", "-d", "--rm", out / "vmlinux.zst"])

    packed = image.read_bytes()
    return cache.fixture("vmlinux", [packed], unpack, "decompressing a kernel") / "vmlinux"


def _escaped(path: Path) -> str:
    return str(path).replace(",", ",,")


def drive(image: Path, *, snapshot: bool = False) -> str:
    """Describe a raw image for -drive.  A snapshot is left as it was, so guests can share it.

    User-Mode Linux locks the whole of an image that it reads, and QEMU takes that for a claim
    to have it alone.
    """
    return (f"file={_escaped(image.resolve())},format=raw"
            + ",snapshot=on,file.locking=off" * snapshot)


def run(kernel: Kernel, script: str, *, modules: Sequence[Path] | None = None,
        cpu: str | None = None, cpus: int = 1, memory: int = 1024, cmdline: str = "",
        disks: Sequence[Path] = (), share: Path | None = None, exports: Sequence[Path] = (),
        kill_on: str | None = None, timeout: float = 1800, echo: bool = False, check: bool = True,
        qemu: Command | None = None) -> Result:
    """Boot a kernel and run a script as root, under "bash -eu -o pipefail", in the checkout.

    modules  .ko files for modprobe and autoloading to find; by default gemcrypt.ko, built
             for this kernel.  None of them is loaded.
    disks    raw images, which become /dev/vda, /dev/vdb and so on.
    share    a directory that the guest can write to, as /share.
    exports  directories that it can read at their own paths, like the checkout and the cache.
    kill_on  cut the power as soon as the script prints this.
    echo     copy the script's output to stdout as it comes.
    check    raise LabError unless all went well; see Result.check().
    qemu     another emulator than the host's.
    """
    if modules is None:
        modules = kbuild.build(kernel).modules
    if cpus > 1:
        cmdline, script = f"maxcpus=1 {cmdline}", START_CPUS + script
    program, board, console, default_cpu = MACHINES[kernel.arch]
    image = unpacked(kernel.image) if kernel.series and kernel.arch == "amd64" else kernel.image
    root = roots.guest_root(kernel.arch) / "root.img"

    with cache.scratch() as work:
        command = [*(qemu or [program]), "-nodefaults", "-no-user-config", "-display", "none",
                   "-nic", "none", "-no-reboot", "-machine", board, "-accel", "tcg",
                   "-cpu", cpu or default_cpu, "-smp", str(cpus), "-m", str(memory),
                   "-serial", "file:console", "-device", "virtio-rng-pci", "-kernel", image,
                   "-append", f"console={console} {guest.CMDLINE} {QUICK_BOOT} {cmdline}"]
        for number, disk in enumerate([*map(drive, disks), drive(root, snapshot=True)]):
            command += ["-drive", f"{disk},if=none,cache=unsafe,id=disk{number}",
                        "-device", f"virtio-blk-pci,drive=disk{number}"]

        mounts = ["dmesg -n 7", f"disk /dev/vd{chr(ord('a') + len(disks))} /", "system"]
        directories = [(path, str(path), True) for path in (CHECKOUT, cache.ROOT, *exports)]
        directories.append((work, "/run/host", False))
        if share:
            directories.append((share.resolve(), "/share", False))
        for number, (path, place, readonly) in enumerate(directories):
            command += ["-virtfs", f"local,path={_escaped(path)},mount_tag=dir{number},"
                        f"security_model=none,multidevs=remap{',readonly=on' * readonly}"]
            mounts.append(f"attach {shlex.quote(place)} -t 9p "
                          f"-o {NINE_P}{',ro,cache=loose' * readonly} dir{number}")

        command += ["-initrd", guest.initramfs(
            kernel, work, modules=guest.module_tree(kernel, modules, work), drivers=DRIVERS,
            mounts=mounts, script=script, output="/run/host/output")]
        result = guest.watch(command, work, timeout=timeout, kill_on=kill_on, echo=echo)
    return result.check(kill_expected=kill_on is not None) if check else result
