# SPDX-License-Identifier: GPL-2.0-only
"""Debian user spaces made of unpacked packages: the guests' root, and a newer toolchain."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from . import cache
from .apt import Apt
from .host import CHECKOUT, Command, declared, run

# What the maintainer scripts would have registered with update-alternatives.
ALTERNATIVES = {"awk": "mawk", "cc": "gcc", "c++": "g++", "which": "which.debianutils"}
BALLAST = ("usr/share/doc", "usr/share/info", "usr/share/locale", "usr/share/man")


def populate(apt: Apt, packages: Iterable[str], root: Path) -> None:
    """Unpack Debian's essential packages, these, and their dependencies."""
    apt.unpack(["?essential", "mawk", *packages], root, closure=True)
    for name, target in ALTERNATIVES.items():
        link = root / "usr/bin" / name
        if link.with_name(target).exists() and not link.is_symlink():
            link.symlink_to(target)
    for name in ("passwd", "group"):
        shutil.copy(root / f"usr/share/base-passwd/{name}.master", root / "etc" / name)
    for name in BALLAST:
        shutil.rmtree(root / name, ignore_errors=True)


def _run_python(arguments: Command) -> None:
    """Run the guests' version of Python, whatever the host's is."""
    with cache.scratch() as root:
        Apt().unpack(["python3"], root, closure=True)
        lib = root / "lib/x86_64-linux-gnu"
        run([lib / "ld-linux-x86-64.so.2", "--library-path", lib, root / "usr/bin/python3", "-S",
             *arguments], env={"PYTHONHOME": str(root / "usr")})


def guest_root(arch: str) -> Path:
    """Return a directory with root.img, an ext4 image of the guest: packages, and busybox."""
    packages = declared("guest")

    def build(out: Path) -> None:
        apt = Apt("bookworm", arch)
        with cache.scratch() as root:
            populate(apt, ["usr-is-merged", *packages], root)
            # An emulated CPU takes many seconds to compile what Python imports.
            _run_python(["-m", "compileall", "-q", "-j0", "-s", root, "-p", "/",
                         *root.glob("usr/lib/python3.*")])
            run(["mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", root,
                 out / "root.img", "1008M"])
        with cache.scratch() as root:
            apt.unpack(["busybox-static"], root)
            shutil.copy(root / "bin/busybox", out)

    return cache.fixture(f"guest-root-{arch}", packages, build,
                         f"fetching a Debian 12 user space for {arch} guests")


def trixie() -> Path:
    """Return a Debian 13 tree with the trixie: packages, which can build the newest kernel."""
    packages = declared("trixie")
    return cache.fixture("trixie", packages, lambda root: populate(Apt("trixie"), packages, root),
                         "fetching Debian 13's compilers")


def inside(root: Path | None, command: Command, writable: Iterable[Path] = ()) -> Command:
    """Wrap a command to run with root's programs, or return it as it is if root is None.

    The cache and the checkout keep their paths, and the working directory is kept if it is in
    one of them.  This needs no privileges.
    """
    if root is None:
        return command
    words: list[str | Path] = ["bwrap", "--die-with-parent", "--unshare-net", "--proc", "/proc",
                               "--dev", "/dev", "--tmpfs", "/tmp",
                               "--setenv", "PATH", "/usr/bin:/usr/sbin"]
    for name in ("usr", "etc", "bin", "sbin", "lib", "lib64"):
        words += ["--ro-bind", root / name, f"/{name}"]
    for path in (cache.ROOT, CHECKOUT, *writable):
        words += ["--bind", path, path]
    return [*words, *command]
