# SPDX-License-Identifier: GPL-2.0-only
"""Kernels built from Debian's source with the fscrypt patches applied.

Each has one tree in the cache, which is compiled from scratch only when its configuration
changes.  A change to the patches or to gemcrypt rebuilds only what depends on it.
"""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from . import cache, kbuild, kernels
from .host import CHECKOUT, JOBS, LAB, LabError, run
from .kernels import Kernel

PATCHES = {"6.12": CHECKOUT / "patches/linux-6.12", "newest": CHECKOUT / "patches/linux-7.3"}
COPY_TO_KERNEL = CHECKOUT / "patches/copy-to-kernel.sh"

# Without CONFIG_INET, 6.12 fails to link a TCP function that nothing calls.  Giving it a stub is
# much cheaper than building the network stack.
NO_TCP = "CFLAGS_request_sock.o=-D__reqsk_free=sys_ni_syscall"

# The sanitizers check the code that handles our keys, requests and names, and any external module.
# Checking the scheduler, the memory manager and the rest would only make the guests crawl.
CHECKED = "crypto lib block drivers/md arch/x86/crypto fs/crypto fs/ext4 fs/f2fs fs/ubifs"
SANITIZERS = [f"{name}_SANITIZE=$(if $(filter $(addsuffix /%,{CHECKED}),$(obj)/),,n)"
              for name in ("KASAN", "UBSAN")]


def debug() -> Kernel:
    """Return Linux 6.12 with KASAN, UBSAN and lockdep.  gemcrypt is an external module."""
    return _kernel("debug", "6.12", built_in=False)


def builtin() -> Kernel:
    """Return the newest Linux with gemcrypt built in.  Boot it with modules=[]."""
    return _kernel("builtin", "newest", built_in=True)


def by_clang() -> Kernel:
    """Return Linux 6.12 as clang and lld build it, with link-time optimization and no patches."""
    source, settings = kernels.source("6.12"), read_settings("base", "clang")

    def build(tree: Path) -> None:
        run(["cp", "-al", f"{source}/.", tree])
        configure(tree, settings, "LLVM=1")
        run(["make", JOBS, NO_TCP, "LLVM=1", "bzImage", "modules"], tree)

    tree = cache.fixture("linux-clang", [str(source), *settings], build,
                         "building a kernel with clang")
    return Kernel("clang", tree / "arch/x86/boot/bzImage", tree)


def copied_in() -> list[Path]:
    """Return the files that decide what COPY_TO_KERNEL does to a tree."""
    return [*kbuild.sources(), COPY_TO_KERNEL, CHECKOUT / "patches/testmgr.py",
            CHECKOUT / "tools/model"]


def patched_files(series: str) -> set[str]:
    """Return the paths in a kernel tree that the patches change."""
    return {name for patch in PATCHES[series].iterdir()
            for name in re.findall(r"^--- a/(\S+)", patch.read_text(), re.MULTILINE)}


def copy_files(names: set[str], source: Path, out: Path) -> None:
    """Copy files between trees.  Leave equal ones alone, so that make sees no change."""
    for name in names:
        copy = out / name
        if not copy.exists() or copy.read_bytes() != (source / name).read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, copy)


def _kernel(name: str, series: str, *, built_in: bool) -> Kernel:
    source = kernels.source(series)
    settings = read_settings("base", name)
    tree = cache.fixture(f"linux-{name}-tree", [str(source), *settings],
                         lambda out: run(["cp", "-a", "--reflink=auto", f"{source}/.", out]),
                         f"copying the source of the {name} kernel")

    def build(out: Path) -> None:
        with cache.lock(f"linux-{name}-make"):
            _patch(tree, source, series)
            if built_in:
                run([COPY_TO_KERNEL, tree])
            configure(tree, settings)
            run(["make", JOBS, NO_TCP, *SANITIZERS, "bzImage", "modules"], tree)
            shutil.copy(tree / "arch/x86/boot/bzImage", out)

    # A tree that was deleted and copied again has the same path, but nothing built in it.
    copied = (tree / "COPYING").stat().st_ctime_ns
    module = cache.digest(copied_in() if built_in else ())
    inputs = (f"{tree} {copied} {SANITIZERS}", PATCHES[series], module)
    out = cache.fixture(f"linux-{name}", inputs, build,
                        f"building the {name} kernel (a quarter of an hour, the first time)")
    return Kernel(name, out / "bzImage", tree)


def _patch(tree: Path, source: Path, series: str) -> None:
    """Bring the tree to source plus patches, whatever patches it had before."""
    record = tree / ".patched-files"
    names = patched_files(series) | set(record.read_text().split() if record.exists() else ())
    record.write_text("\n".join(sorted(names)))
    with cache.scratch() as stage:
        kernels.files(series, names, str(PATCHES[series].relative_to(CHECKOUT)))
        copy_files(names, source, stage)
        apply_patches(PATCHES[series], stage, kernels.version(source))
        copy_files(names, stage, tree)


def apply_patches(patches: Path, tree: Path, version: str) -> None:
    for patch in sorted(patches.iterdir()):
        try:
            run(["patch", "-p1", "--fuzz=0", "--batch", "--forward", "-i", patch], tree)
        except LabError as error:
            raise LabError(f"Debian's Linux {version} rejects {patches.name}/{patch.name}, which "
                           f"needs rebasing onto it: {error}") from error


def read_settings(*names: str) -> list[str]:
    """Return the lines that count in these files of kconfig/."""
    return [line for name in names
            for line in (LAB / f"kconfig/{name}.config").read_text().splitlines()
            if line.startswith(("CONFIG_", "# CONFIG_"))]


def configure(tree: Path, settings: Sequence[str], *arguments: str) -> None:
    """Give a tree the smallest configuration that has these settings."""
    config = tree / ".config"
    if not config.exists():
        run(["make", *arguments, "tinyconfig"], tree)
    config.write_text("\n".join([config.read_text(), *settings, ""]))
    run(["make", *arguments, "olddefconfig"], tree)
    result = config.read_text().splitlines()
    if lost := [line for line in settings if line.startswith("CONFIG_") and line not in result]:
        raise LabError(f"Kconfig did not accept {', '.join(lost)}")
