# SPDX-License-Identifier: GPL-2.0-only
"""The kernels, architectures and back ends that are tested, and what emulates each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import bochs, kernels, qemu_vaes, uml, uml_source, vm
from .guest import Result

# The newest Linux as User-Mode Linux, with KASAN.  It boots in a second, and runs programs several
# times as fast as QEMU does, so it is the guest for a test that needs no particular kernel.
USER_MODE = "user-mode"


def run_on(series: str, script: str, *, arch: str = "amd64", disks: Sequence[Path] = (),
           share: Path | None = None, kill_on: str | None = None) -> Result:
    """Run a script as vm.run() does, on one of Debian's kernels or on USER_MODE."""
    if series == USER_MODE:
        return uml.run(uml_source.kernel(kasan=True), script, disks=disks, share=share,
                       kill_on=kill_on)
    return vm.run(kernels.debian(series, arch), script, disks=disks, share=share, kill_on=kill_on)


@dataclass(frozen=True)
class Row:
    """One guest, and the back end to test in it."""

    series: str
    arch: str
    impl: str
    emulator: Literal["qemu", "qemu-vaes", "bochs"] = "qemu"
    cpu: str | None = None  # another model than QEMU's most capable
    kselftests: bool = True  # whether it runs those as well as the test module

    def __str__(self) -> str:
        return "-".join([self.series, self.arch, self.impl])

    @property
    def kernel(self) -> kernels.Kernel:
        return kernels.debian(self.series, self.arch)

    def run(self, script: str, *, modules: Sequence[Path] | None = None, cpus: int = 1,
            share: Path | None = None, echo: bool = False) -> Result:
        """Run a script as vm.run() does.  Bochs has one CPU, and only a copy of share."""
        if self.emulator == "bochs":
            return bochs.run(self.kernel, script, modules=modules, share=share, echo=echo)
        vaes = self.emulator == "qemu-vaes"
        return vm.run(self.kernel, script, modules=modules, cpus=cpus, share=share, echo=echo,
                      cmdline="cryptomgr.notests=0" * self.kselftests,
                      qemu=qemu_vaes.command() if vaes else None,
                      cpu=qemu_vaes.CPU if vaes else self.cpu)


# Every row also runs generic: at each load, and for the requests that find SIMD unusable.
ROWS = (
    Row("5.10", "amd64", "aesni"),
    Row("6.1", "amd64", "aesni"),
    Row("6.12", "amd64", "aesni"),
    Row("6.12", "amd64", "aesni_sse", cpu="Westmere", kselftests=False),
    Row("6.12", "amd64", "vaes_avx2", "qemu-vaes", kselftests=False),
    Row("6.12", "amd64", "vaes_avx512", "bochs", kselftests=False),
    Row("6.12", "arm64", "ce"),
    Row("newest", "amd64", "aesni"),
    Row("newest", "arm64", "ce", kselftests=False),
)
