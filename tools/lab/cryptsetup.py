# SPDX-License-Identifier: GPL-2.0-only
"""cryptsetup, built from Debian's source with our patch, by the manual's commands."""

from pathlib import Path

from . import cache, docs
from .apt import Apt
from .host import CHECKOUT, run

# Debian 12 and 13 have older releases than the patch is for.
SUITE = "forky"


def patched() -> Path:
    """Return the program.  It runs in amd64 guests, and must not run on the host."""
    script = docs.commands("Documentation/cryptsetup.rst", "Building")

    def build(out: Path) -> None:
        Apt(SUITE).source("cryptsetup", out / "source")
        run(["sh", "-ec", script], out / "source", {"GEMCRYPT": str(CHECKOUT)})

    out = cache.fixture("cryptsetup", [SUITE, script, CHECKOUT / "patches/cryptsetup"], build,
                        "building the patched cryptsetup")
    return out / "source/build/src/cryptsetup"
