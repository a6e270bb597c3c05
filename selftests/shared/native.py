# SPDX-License-Identifier: GPL-2.0-only
"""Build and run the programs in selftests/ciphers/native/."""

from pathlib import Path

from lab import cache, kbuild
from lab.host import CHECKOUT, JOBS, run, tool

PARTS = ("mk/native.mk", "lib", "tools/harness", "selftests/ciphers/native")
SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all"
FLAVOURS = {
    "plain": ("gcc", ""),
    "sanitized": ("gcc", SANITIZE),
    "fuzzer": ("clang", f"{SANITIZE} -fsanitize=fuzzer"),
    "x86_64": ("x86_64-linux-gnu-gcc", "-static"),
    "aarch64": ("aarch64-linux-gnu-gcc", "-static"),
    "s390x": ("s390x-linux-gnu-gcc", "-static"),
    "ppc": ("powerpc-linux-gnu-gcc", "-static"),
}


def program(name: str, flavour: str = "plain") -> Path:
    """Return a program, built in a copy of its sources that the flavour's other programs share."""
    compiler, flags = FLAVOURS[flavour]
    flags += " -DGEMCRYPT_KERNEL_HINTS -Werror"

    def copy(out: Path) -> None:
        kbuild.copy_sources(out)
        run(["cp", "-R", "--parents", *PARTS, out], CHECKOUT)

    files = [*kbuild.sources(), *(CHECKOUT / part for part in PARTS)]
    tree = cache.fixture(f"native-{flavour}", [compiler, flags, *files], copy)
    with cache.lock(f"native-{flavour}-make"):
        run(["make", JOBS, "-f", "mk/native.mk", f"build/native/{name}",
             f"NATIVE_CC={tool(compiler)}", f"NATIVE_FLAGS={flags}", "MODULE_SOURCES="
             + " ".join(str(path.relative_to(CHECKOUT)) for path in kbuild.sources())], tree)
    return tree / "build/native" / name
