# SPDX-License-Identifier: GPL-2.0-only
"""Package Debian's kernel with the fscrypt patches and gemcrypt built in, in build/kernel/."""

import argparse
import gzip
import os
import shutil
import sys
from pathlib import Path

from . import cache, kernels
from .host import CHECKOUT, JOBS, LabError, run
from .source_kernels import COPY_TO_KERNEL, PATCHES, apply_patches

# The lab's name for each series of patches
SERIES = {path.name.removeprefix("linux-"): name for name, path in PATCHES.items()}
# Linux 6.12's fscrypt derives its keys with HMAC-SHA512, but leaves that off if it was off.
REQUIRED = ("FS_ENCRYPTION", "CRYPTO_HMAC", "CRYPTO_SHA512", "CRYPTO_GEMCRYPT")
# A distribution's configuration names certificates that only its builders have.
CERTIFICATES = ("SYSTEM_TRUSTED_KEYS", "SYSTEM_REVOCATION_KEYS", "MODULE_SIG_KEY")
OUT = CHECKOUT / "build/kernel"


def read_config(path: Path | None) -> bytes:
    if path is None:
        running = [Path(f"/boot/config-{os.uname().release}"), Path("/proc/config.gz")]
        if not (path := next(filter(Path.exists, running), None)):
            raise LabError(f"neither {running[0]} nor {running[1]} exists: name a file in CONFIG=")
    try:
        config = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except OSError as error:
        raise LabError(f"cannot read {path}: {error.strerror or error}") from error
    if b"CONFIG_" not in config:
        raise LabError(f"{path} is not a kernel's configuration")
    return config


def configure(tree: Path, config: bytes) -> None:
    (tree / ".config").write_bytes(config)
    run([tree / "scripts/config", *(word for name in REQUIRED for word in ("--enable", name)),
         *(word for name in CERTIFICATES for word in ("--undefine", name)),
         "--set-str", "LOCALVERSION", "-gemcrypt", "--disable", "LOCALVERSION_AUTO"], tree)
    run(["make", "olddefconfig"], tree)
    settings = (tree / ".config").read_text().splitlines()
    if lost := [name for name in REQUIRED if f"CONFIG_{name}=y" not in settings]:
        raise LabError(f"this configuration cannot have {' or '.join(lost)} built in")


def build(series: str, config: bytes) -> list[Path]:
    with cache.scratch() as work:
        (tree := work / "linux").mkdir()
        # Never the lab's copy, which lacks the security fixes that came after it.
        with cache.progress(f"fetching Debian's Linux {series}"):
            kernels.unpack_source(SERIES[series], tree)
        apply_patches(PATCHES[SERIES[series]], tree, kernels.version(tree))
        run([COPY_TO_KERNEL, tree])
        configure(tree, config)
        with cache.progress("building it (an hour or more for a distribution's configuration)"):
            run(["make", JOBS, "bindeb-pkg"], tree,
                {"DEB_BUILD_PROFILES": "pkg.linux-upstream.nokerneldbg"})
        shutil.rmtree(OUT, ignore_errors=True)
        OUT.mkdir(parents=True)
        return [Path(shutil.move(package, OUT))
                for package in sorted(work.glob("linux-*-gemcrypt_*.deb"))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="kernel-deb", description=__doc__)
    parser.add_argument("--series", choices=SERIES, default="6.12")
    parser.add_argument("--config", type=Path, help="by default, the running kernel's")
    args = parser.parse_args()
    try:
        print(*build(args.series, read_config(args.config)), sep="\n")
    except LabError as error:
        sys.exit(f"kernel-deb: {error}")


if __name__ == "__main__":
    main()
