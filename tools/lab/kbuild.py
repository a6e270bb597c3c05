# SPDX-License-Identifier: GPL-2.0-only
"""Build the checkout's kernel modules for any kernel, leaving the checkout alone."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import cache, roots
from .host import CHECKOUT, JOBS, run
from .kernels import ARCHITECTURES, Kernel

PRODUCTS = ("*.o", "*.ko", "*.mod", "*.mod.c", ".*", "modules.order", "Module.symvers")
# Debugging information makes a module ten times as large, and BTF would need pahole.
NO_DEBUG_INFO = ("CONFIG_DEBUG_INFO=", "CONFIG_DEBUG_INFO_BTF_MODULES=")


@dataclass(frozen=True)
class Build:
    """What Kbuild made of one directory."""

    directory: Path

    @property
    def modules(self) -> list[Path]:
        return sorted(self.directory.glob("*.ko"))

    @property
    def warnings(self) -> list[str]:
        """Return what the compiler, objtool, modpost and sparse complained of."""
        return [line for line in (self.directory / "log").read_text().splitlines()
                if ("warning" in line.lower() or "error:" in line)
                and "differs from the one used to build the kernel" not in line]


def copy_sources(out: Path, directory: str = ".") -> None:
    """Copy the module's source, or another directory of the checkout, without build products."""
    for path in sources(directory):
        copy = out / path.relative_to(CHECKOUT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)


def sources(directory: str = ".") -> list[Path]:
    """Return the module's source files, or those of another directory of the checkout."""
    if directory == ".":
        return [CHECKOUT / name
                for name in run([CHECKOUT / "packaging/module-sources.sh"]).splitlines()]
    return sorted(path for path in (CHECKOUT / directory).rglob("*")
                  if path.is_file() and not any(map(path.match, PRODUCTS)))


def build(kernel: Kernel, directory: str = ".", flags: Sequence[str] = ()) -> Build:
    """Build a Kbuild directory of the checkout with W=1, and any further arguments for make."""
    arch, cross, _ = ARCHITECTURES[kernel.arch]

    def make(out: Path) -> None:
        copy_sources(out, directory)
        # Debian's headers name a version of GCC that the host may lack.
        compiler = [] if kernel.toolchain else [f"CC={cross}gcc"]
        command = ["make", JOBS, "-C", str(kernel.build), f"M={(out / directory).resolve()}",
                   f"ARCH={'um' if kernel.user_mode else arch}", f"CROSS_COMPILE={cross}",
                   *compiler, *NO_DEBUG_INFO, "W=1", *flags, "modules"]
        (out / directory / "log").write_text(run(roots.inside(kernel.toolchain, command), out))

    files = sources(directory)
    inputs: list[str | Path] = [
        str(kernel.build), kernel.release, kernel.build / ".config", directory, *flags,
        *(str(path.relative_to(CHECKOUT)) for path in files), *files]
    what = " ".join(["building", "gemcrypt.ko" if directory == "." else directory,
                     "for Linux", kernel.release, *flags[:1]])
    return Build(cache.fixture(f"module-{kernel.name}", inputs, make, what) / directory)
