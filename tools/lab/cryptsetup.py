# SPDX-License-Identifier: GPL-2.0-only
"""cryptsetup: as each Debian release ships it, and with our patch by the manual's commands."""

import shlex
from pathlib import Path

from . import cache, docs
from .apt import Apt
from .host import CHECKOUT, LabError, run

SUITES = {"2.6": "bookworm", "2.7": "trixie", "2.8": "forky"}
SUITE = SUITES["2.8"]  # the release that the patch is for

# A newer libcryptsetup needs its own C library, and that needs its own loader.
LOADER = """\
#!/bin/sh
export OPENSSL_MODULES={lib}/ossl-modules
exec {lib}/ld-linux-x86-64.so.2 --library-path {lib} {program} "$@"
"""


def stock(version: str) -> Path:
    """Return a directory to put first in an amd64 guest's PATH.

    It has that version's cryptsetup and integritysetup, and "with-libcryptsetup /PATH ARGUMENT...",
    which runs a program that was built on the host with that version's library.
    """
    def build(out: Path) -> None:
        root = out / "root"
        Apt(SUITES[version]).unpack(["cryptsetup-bin"], root, closure=True)
        (out / "bin").mkdir()
        programs = {name: shlex.quote(str(root / "sbin" / name))
                    for name in ("cryptsetup", "integritysetup")}
        for name, program in {**programs, "with-libcryptsetup": ""}.items():
            (out / "bin" / name).write_text(LOADER.format(
                lib=shlex.quote(str(root / "lib/x86_64-linux-gnu")), program=program))
            (out / "bin" / name).chmod(0o755)
        if not (found := run([out / "bin/cryptsetup", "--version"])).startswith(
                f"cryptsetup {version}."):
            raise LabError(f"{SUITES[version]} has {found.strip()}, not {version}")

    return cache.fixture(f"cryptsetup-{version}", [SUITES[version], LOADER], build,
                         f"fetching cryptsetup {version}") / "bin"


def patched() -> Path:
    """Return the program.  It runs in amd64 guests, and must not run on the host."""
    script = docs.commands("Documentation/cryptsetup.rst", "Building")

    def build(out: Path) -> None:
        Apt(SUITE).source("cryptsetup", out / "source")
        run(["sh", "-ec", script], out / "source", {"GEMCRYPT": str(CHECKOUT)})

    out = cache.fixture("cryptsetup", [SUITE, script, CHECKOUT / "patches/cryptsetup"], build,
                        "building the patched cryptsetup")
    return out / "source/build/src/cryptsetup"
