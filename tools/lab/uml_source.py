# SPDX-License-Identifier: GPL-2.0-only
"""The newest Linux, built as User-Mode Linux with its x86 ciphers switched on."""

import re
import shutil
from pathlib import Path

from . import cache, kernels, source_kernels
from .host import JOBS, LAB, LabError, run
from .kernels import Kernel

HEADERS = LAB / "uml-headers"
ARCH = "ARCH=um"

# A file, a pattern that must match in it, and the replacement.
EDITS = (
    *(("lib/crypto/Kconfig", rf"(depends on CRYPTO_LIB_{name}) && !UML", r"\1")
      for name in ("AES", "CHACHA", "GF128HASH", "NH")),
    ("lib/crypto/Kconfig", r"default y if X86\n", "default y if X86_64\n"),
    ("lib/crypto/Makefile", r"(lib\w+-\$\(CONFIG_X86)\)", r"\1_64)"),
    ("crypto/Kconfig", r"\nif X86\n", "\nif X86_64\n"),
    ("include/crypto/gf128hash.h", r"\bCONFIG_X86\b", "CONFIG_X86_64"),
    ("arch/um/include/asm/fpu/api.h", r"#include <linux/types.h>\n",
     r"\g<0>#include <asm/xfeatures.h>\n"),
    # /proc/cpuinfo never shows this flag, and shows xsave only if the host has enabled it.
    ("arch/um/kernel/um_arch.c", r"parse_host_cpu_flags\(char \*line\)\n\{\n\tint i;\n",
     r'\g<0>\tif (strstr(line, "xsave"))\n\t\tset_cpu_cap(&boot_cpu_data, X86_FEATURE_OSXSAVE);\n'),
)


def _edit(tree: Path) -> None:
    kernels.files("newest", [name for name, _, _ in EDITS], "EDITS in tools/lab/uml_source.py")
    for name, pattern, replacement in EDITS:
        text, count = re.subn(pattern, replacement, (tree / name).read_text())
        if not count:
            raise LabError(f"{name} has changed in Debian's Linux {kernels.version(tree)}: "
                           f"nothing matches {pattern}. Update EDITS in tools/lab/uml_source.py.")
        (tree / name).unlink()  # it is a link to the shared source
        (tree / name).write_text(text)
    shutil.copytree(HEADERS, tree / "arch/um/include/asm", dirs_exist_ok=True)
    (tree / "lib/crypto/um").symlink_to("x86")


def kernel(*, kasan: bool) -> Kernel:
    """Return the kernel for tests, which has KASAN, or the one for timing."""
    name = "uml-kasan" if kasan else "uml"
    source = kernels.source("newest")
    settings = source_kernels.read_settings(*dict.fromkeys(["uml", name]))

    def build(tree: Path) -> None:
        run(["cp", "-al", f"{source}/.", tree])
        _edit(tree)
        source_kernels.configure(tree, settings, ARCH)
        run(["make", JOBS, ARCH, *source_kernels.SANITIZERS, "vmlinux", "modules"], tree)

    tree = cache.fixture(f"linux-{name}", [str(source), repr(EDITS), HEADERS, *settings], build,
                         f"building the {name} kernel (several minutes)")
    return Kernel(name, tree / "vmlinux", tree, user_mode=True)


def with_testmgr() -> Kernel:
    """Return the kernel for tests, with gemcrypt and its testmgr entries built in."""
    base = kernel(kasan=True).build
    settings = ["CONFIG_CRYPTO_GEMCRYPT=y"]

    def build(tree: Path) -> None:
        # Link the source, but copy what was built or edited, so that little is compiled again.
        run(["cp", "-al", f"{kernels.source('newest')}/.", tree])
        run(["sh", "-c", 'find . ! -type d -links 1 | cpio -pdmu "$0"', tree], base)
        run([source_kernels.COPY_TO_KERNEL, tree])
        source_kernels.configure(tree, settings, ARCH)
        run(["make", JOBS, ARCH, *source_kernels.SANITIZERS, "vmlinux", "modules"], tree)

    tree = cache.fixture("linux-uml-testmgr", [str(base), *settings, *source_kernels.copied_in()],
                         build, "building gemcrypt and testmgr into User-Mode Linux")
    return Kernel("uml-testmgr", tree / "vmlinux", tree, user_mode=True)
