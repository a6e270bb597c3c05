# SPDX-License-Identifier: GPL-2.0-only
"""A system with this checkout's Debian packages, which several files of tests start from."""

from pathlib import Path

from lab import cache, docs, kbuild, system
from lab.host import CHECKOUT
from lab.system import System

PARTS = ("Makefile", "VERSION", "commands", "debian", "dkms.conf", "lib", "mk", "packaging")


def debian(base: System | None = None, change: str = "") -> System:
    """Return a system that got the packages by the manual's commands.  Change only a copy.

    change is a script to run in the source first.
    """
    base = base or system.debian()
    script = f"cd gemcrypt\n{change}\n" + "".join(
        docs.commands("Documentation/install.rst", heading)
        for heading in ("Prerequisites", "Debian packages"))

    def build(out: Path) -> None:
        copy = base.copy(out / "root")
        copy.write({"etc/initramfs-tools/conf.d/quick": "COMPRESSLEVEL=1\n"})
        copy.clone_checkout()
        copy.run(script)

    inputs: list[str | Path] = [str(base.root), script, *kbuild.sources(),
                                *(CHECKOUT / name for name in PARTS)]
    return System(cache.fixture("packaged", inputs, build,
                                "building and installing the packages") / "root")
