# SPDX-License-Identifier: GPL-2.0-only
"""A QEMU that runs 256-bit VAES and VPCLMULQDQ, built from Debian's source.

QEMU 10 computes both correctly at that width.  It only lacks the CPUID bit for VPCLMULQDQ and
the wider operands in its decoder's table.
"""

import re
import shutil
from pathlib import Path

from . import cache
from .apt import Apt
from .host import JOBS, Command, LabError, run

CPU = "max,la57=off,erms=off,fsrm=off,fsrs=off,fzrm=off"

# A file, a pattern that must match in it exactly once, and the replacement.
EDITS = (
    ("target/i386/cpu.c", r"(#define TCG_7_0_ECX_FEATURES \()", r"\1CPUID_7_0_ECX_VPCLMULQDQ | "),
    ("target/i386/tcg/decode-new.c.inc", r"\(PCLMULQDQ, +V,dq, H,dq, W,dq,",
     "(PCLMULQDQ, V,x, H,x, W,x,"),
    # Debian's tarball has no firmware: we use that of the host's QEMU.
    ("pc-bios/meson.build", r"(?s)\A.*\Z", "roms = []\n"),
)
DEVICES = ("I440FX", "VIRTIO_PCI", "VIRTIO_BLK", "VIRTIO_RNG", "VIRTIO_9P", "SERIAL_ISA", "HPET")
OPTIONS = ("--target-list=x86_64-softmmu", "--without-default-features", "--enable-tcg",
           "--without-default-devices", "--with-devices-x86_64=lab", "--enable-virtfs",
           "--enable-attr", "--disable-fdt", "--disable-download", "--disable-werror",
           "--disable-debug-info", "--python=/usr/bin/python3", "-Doptimization=1")


def _build(out: Path) -> None:
    apt = Apt("bookworm-backports")
    with cache.scratch() as work:
        source = work / "qemu"
        apt.source("qemu", source)
        apt.unpack(["meson", "python3-pycotap"], work)
        for name, pattern, replacement in EDITS:
            text, count = re.subn(pattern, replacement, (source / name).read_text())
            if count != 1:
                raise LabError(f"QEMU's {name} has changed: {count} matches for {pattern}")
            (source / name).write_text(text)
        (source / "configs/devices/x86_64-softmmu/lab.mak").write_text(
            "".join(f"CONFIG_{device}=y\n" for device in DEVICES))
        env = {"PYTHONPATH": str(work / "usr/lib/python3/dist-packages")}
        run([source / "configure", *OPTIONS], source, env)
        run(["ninja", JOBS, "qemu-system-x86_64"], source / "build", env)
        shutil.copy(source / "build/qemu-system-x86_64", out)


def command() -> Command:
    """Return what vm.run() takes as qemu=.  Give it cpu=CPU too."""
    built = cache.fixture("qemu-vaes", [repr((EDITS, DEVICES, OPTIONS))], _build,
                          "building QEMU 10 with VPCLMULQDQ (a few minutes)")
    return [built / "qemu-system-x86_64", "-L", "/usr/share/qemu", "-L", "/usr/share/seabios"]
