# SPDX-License-Identifier: GPL-2.0-only
"""The commands for users, and volumes written by real dm-crypt to try them on."""

import random
import shutil
from pathlib import Path

from lab import cache, kbuild, kernels, system, vm
from lab.host import CHECKOUT, JOBS, run

from . import luks
from .native import SANITIZE

PASSPHRASE = b"correct horse"
SECOND_PASSPHRASE = b"two\nlines\n"
KEY = random.Random(1).randbytes(32)
DATA = random.Random(2).randbytes(3 << 19)  # more than gemcrypt-rescue's buffer holds

# A name, the bytes before the data, and options that cryptsetup and gemcrypt-rescue share.
PLAIN = {
    "plain-key-file": (0, "--cipher capi:daryainoor(aes)-plain64 --key-file key"),
    "plain-key-offset": (0, "--cipher aes-kohinoor-plain64 --key-size 128 --key-file key "
                            "--keyfile-offset 7"),
    "plain-sha256": (1536, "--cipher aes-daryainoor-plain64 --hash sha256 --offset 3 --skip 5"),
    "plain-ripemd160": (0, "--cipher capi:kohinoor(aes)-plain64 --hash ripemd160"),
    "plain-unhashed": (0, "--cipher capi:kohinoor(aes)-plain64 --hash plain --key-size 192"),
    "plain-wrapping-iv": (0, "--cipher aes-daryainoor-plain --key-file key --skip 4294967000"),
    "plain-4096": (4096, "--cipher aes-daryainoor-plain64 --key-file key --sector-size 4096 "
                         "--offset 8 --skip 16"),
    "plain-large-sectors": (0, "--cipher capi:daryainoor(aes)-plain64 --key-file key "
                               "--sector-size 4096"),
    "plain-large-iv": (0, "--cipher aes-daryainoor-plain64be --key-file key --sector-size 4096 "
                          "--iv-large-sectors --skip 24"),
}


def tools() -> Path:
    """Return the build directory of "make tools", made from a copy of the checkout."""
    parts = [CHECKOUT / name for name in ("Makefile", "mk", "lib", "commands", "packaging")]

    def build(out: Path) -> None:
        kbuild.copy_sources(out)
        run(["cp", "-R", *parts, out])
        run(["make", JOBS, "tools", "CFLAGS=-Werror"], out)

    return cache.fixture("tools", [*parts, *kbuild.sources()], build,
                         "building the commands") / "build"


def sanitized() -> Path:
    """Return a directory with the two rescue commands, built with the sanitizers."""
    def build(out: Path) -> None:
        shutil.copytree(tools().parent, out, dirs_exist_ok=True)  # libgemcrypt stays as it is
        shutil.rmtree(out / "build/commands")
        run(["make", JOBS, "build/gemcrypt-rescue", "build/gemcrypt-rescue-files",
             f"CFLAGS=-O1 -g {SANITIZE}"], out)

    return cache.fixture("sanitized", [str(tools()), SANITIZE], build) / "build"


def token_plugin(directory: Path) -> None:
    """Build selftests/boot/token.c there, as libcryptsetup-token-test.so."""
    (directory / "versions").write_text("CRYPTSETUP_TOKEN_1.0 { global: cryptsetup_token_*; };")
    run(["cc", "-shared", "-fPIC", "-Wl,--version-script=versions",
         CHECKOUT / "selftests/boot/token.c", "-o", "libcryptsetup-token-test.so"], directory)


def made() -> Path:
    """Return a directory of what selftests/shared/make-volumes.sh writes."""
    kernel, script = kernels.debian("6.12"), CHECKOUT / "selftests/shared/make-volumes.sh"

    def build(out: Path) -> None:
        files = {"data": DATA, "key": KEY, "passphrase": PASSPHRASE,
                 "second-passphrase": SECOND_PASSPHRASE, "ext4.plaintext": bytes(len(DATA))}
        for name, content in files.items():
            (out / name).write_bytes(content)
        (out / "plain-volumes").write_text(
            "".join(f"{name} {spare} {options}\n" for name, (spare, options) in PLAIN.items()))
        with cache.scratch() as tree:
            shutil.copy(CHECKOUT / "COPYING", tree)
            run(["mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-b", "4096", "-d", tree,
                 out / "ext4.plaintext"])
        vm.run(kernel, f"ROOT_UUID={system.UUID} {script}", share=out, timeout=1800)

    # The module is no input: the formats are frozen, so any build's volumes must open.
    return cache.fixture("volumes", [script, Path(luks.__file__), CHECKOUT / "COPYING", system.UUID,
                                     repr(PLAIN), DATA, KEY, PASSPHRASE, SECOND_PASSPHRASE],
                         build, "writing volumes with dm-crypt")
