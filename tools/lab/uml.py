# SPDX-License-Identifier: GPL-2.0-only
"""Run a script in User-Mode Linux: a real kernel, as a process, on the host's own instructions."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from . import cache, guest, kbuild, roots
from .guest import Result
from .host import CHECKOUT
from .kernels import Kernel

# Its console wants a pipe, and the shell must give way so that a timeout kills the kernel.
LOGGED = 'exec "$@" > >(cat >console) 2>&1'


def host_cpu() -> int:
    """Choose the one CPU that a guest keeps to, and give pytest's workers different ones.

    Each system call passes between two of the host's processes, which is far slower across CPUs.
    """
    cpus = sorted(os.sched_getaffinity(0))
    worker = os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw")
    return cpus[int(worker or os.getpid()) % len(cpus)]


def run(kernel: Kernel, script: str, *, modules: Sequence[Path] | None = None,
        disks: Sequence[Path] = (), share: Path | None = None, cmdline: str = "",
        kill_on: str | None = None, timeout: float = 1800) -> Result:
    """Boot a kernel from uml_source.py, and run a script as vm.run() does.

    The disks are /dev/ubdb and so on, with links to them from QEMU's names.
    """
    if modules is None:
        modules = kbuild.build(kernel).modules
    root = roots.guest_root(kernel.arch) / "root.img"

    with cache.scratch() as work:
        directories = [(path, str(path), "ro,") for path in (CHECKOUT, cache.ROOT)]
        directories.append((work, "/run/host", ""))
        if share:
            directories.append((share.resolve(), "/share", ""))
        mounts = ["disk /dev/ubda /", "system", *(
            shlex.join(["attach", place, "-t", "hostfs", "-o", f"{mode}{path}", "host"])
            for path, place, mode in directories)]
        drives = []
        for number, image in enumerate(disks):
            (work / f"disk{number}").symlink_to(image.resolve())
            drives.append(f"ubd{number + 1}=disk{number}")
            mounts.append(f"ln -s ubd{chr(ord('b') + number)} /dev/vd{chr(ord('a') + number)}")
        initramfs = guest.initramfs(
            kernel, work, modules=guest.module_tree(kernel, modules, work), drivers=(),
            mounts=mounts, script=script, output="/run/host/output", end="poweroff")
        (work / "root.img").symlink_to(root)
        command = ["bash", "-c", LOGGED, "uml", "taskset", "-c", str(host_cpu()),
                   str(kernel.image), "mem=768M", "seccomp=auto", "cryptomgr.notests",
                   "con=null", "con0=null,fd:1", "uml_dir=.", f"initrd={initramfs.name}",
                   "ubd0=changes,root.img", *drives, *guest.CMDLINE.split(), *cmdline.split()]
        result = guest.watch(command, work, timeout=timeout, kill_on=kill_on)
    return result.check(kill_expected=kill_on is not None)
