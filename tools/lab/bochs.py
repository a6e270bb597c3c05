# SPDX-License-Identifier: GPL-2.0-only
"""Run a script under Bochs, which is slow but emulates AVX-512 with VAES and VPCLMULQDQ."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from . import cache, guest, kbuild, roots, vm
from .guest import Result
from .host import CHECKOUT, Missing
from .host import run as run_on_host
from .kernels import Kernel

BOOT_LOADER = (Path("/usr/lib/ISOLINUX/isolinux.bin"),
               Path("/usr/lib/syslinux/modules/bios/ldlinux.c32"))
DRIVERS = ("ata_piix", "sd_mod", "crc32c", "ext4")

# Bochs describes these features wrongly: Linux would warn, or turn off XSAVE and so AVX.
CMDLINE = f"console=ttyS0,115200 clearcpuid=ht,pku,xsaves,xsavec,fsrm nopku {vm.QUICK_BOOT}"

CONFIGURATION = """\
megs: 512
cpu: model=corei7_icelake_u, ips=100000000, reset_on_triple_fault=0
clock: sync=none, time0=utc
display_library: term
romimage: file=/usr/share/bochs/BIOS-bochs-latest, options=fastboot
vgaromimage: file=/usr/share/vgabios/vgabios.bin
plugin_ctrl: speaker=0, parallel=0
sound: driver=dummy
ata0-master: type=disk, path=root.img, mode=volatile
ata0-slave: type=disk, path=files.img, mode=flat
ata1-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
com2: enabled=1, mode=file, dev=output
panic: action=fatal
error: action=ignore
"""


def _boot_cd(kernel: Kernel, initramfs: Path, work: Path) -> None:
    tree = work / "cd"
    tree.mkdir()
    for path in BOOT_LOADER:
        if not path.exists():
            raise Missing(f"{path} is not installed: run 'make setup'")
        shutil.copy(path, tree)
    shutil.copy(kernel.image, tree / "linux")
    shutil.copy(initramfs, tree / "initrd")
    (tree / "isolinux.cfg").write_text(
        f"default /linux initrd=/initrd {guest.CMDLINE} {CMDLINE}\n")
    run_on_host(["xorriso", "-as", "mkisofs", "-quiet", "-b", "isolinux.bin", "-no-emul-boot",
                 "-boot-load-size", "4", "-boot-info-table", "-o", work / "boot.iso", tree])


def _files_disk(places: dict[str, Path], work: Path) -> list[str]:
    """Copy directories to a disk, as Bochs shares none.  Return the mounts that place them."""
    mounts = ["disk /dev/sdb /run/files"]
    for number, (place, directory) in enumerate(places.items()):
        shutil.copytree(directory, work / f"files/{number}")
        mounts.append(f"attach {shlex.quote(place)} -o bind /root/run/files/{number}")
    # Bochs wants whole cylinders, of 16 * 63 sectors.
    run_on_host(["mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", work / "files",
                 work / "files.img", "252M"])
    return mounts


def run(kernel: Kernel, script: str, *, modules: Sequence[Path] | None = None,
        share: Path | None = None, timeout: float = 1800, echo: bool = False) -> Result:
    """Do as vm.run() does, with one CPU, and with copies of selftests/, tools/ and share."""
    if modules is None:
        modules = kbuild.build(kernel).modules
    with cache.scratch() as work:
        tree = guest.module_tree(kernel, modules, work)
        places = {str(path): path for path in (CHECKOUT / "selftests", CHECKOUT / "tools", tree)}
        if share:
            places["/share"] = share
        mounts = ["disk /dev/sda /", "system", *_files_disk(places, work)]
        _boot_cd(kernel, guest.initramfs(
            kernel, work, modules=tree, drivers=DRIVERS, mounts=mounts, output="/dev/ttyS1",
            script=f"stty -F /dev/ttyS1 115200 raw; {script}"), work)
        # Bochs locks a disk by making a file beside it, so each run has its own name for it.
        (work / "root.img").symlink_to(roots.guest_root(kernel.arch) / "root.img")
        (work / "bochsrc").write_text(CONFIGURATION)
        (work / "debugger").write_text("continue\nquit\n")
        return guest.watch(["env", "TERM=vt100", "bochs", "-q", "-f", "bochsrc", "-rc", "debugger"],
                           work, timeout=timeout, echo=echo, exits=False).check()
