# SPDX-License-Identifier: GPL-2.0-only
"""Headerless volumes that cryptsetup and systemd wrote, across their options."""

import shlex
from pathlib import Path

from lab import cache, cryptsetup
from lab.apt import Apt
from lab.matrix import USER_MODE, run_on
from shared.volumes import DATA

CIPHER = "capi:daryainoor(aes)-plain64"
SIZE = 8192
LINE = b"a line of more than thirty-two bytes, and\nanother line after it\n"
FILES = {"long": LINE, "short": b"too short\n", "data": DATA[:SIZE]}

# Options for cryptsetup and gemcrypt-rescue alike.  Standard input is the file "long".
CRYPTSETUP = [
    *(f"{source} --hash {name}"
      for source in ("", "--key-file -", "--key-file - --keyfile-size 16",
                     "--key-file - --keyfile-offset 5 --keyfile-size 40",
                     "--key-file long --keyfile-offset 3 --keyfile-size 16")
      for name in ("plain", "sha256")),
    "--hash sha512 --key-size 192", "--hash sha1", "--hash sha256:16", "--hash plain:20",
    "--key-file - --hash plain --key-size 128 --keyfile-size 40",
    "--key-file - --hash plain --keyfile-offset 50",
    "--key-file short", "--key-file /dev/stdin --hash sha256",
    *(f"--key-file long --cipher {cipher}" for cipher in (
        "aes-daryainoor-benbi --skip 77", "capi:kohinoor(aes)-null", "aes-kohinoor-plain64:unused",
        "capi:kohinoor(aes)-benbi --sector-size 4096 --iv-large-sectors --skip 16",
        "aes-kohinoor-essiv:sha256", "aes-kohinoor-eboiv", "aes-kohinoor-elephant")),
]

# A key file, and the options of a line in crypttab
SYSTEMD = [
    ("long", ""), ("long", "hash=plain"), ("long", "hash=sha256"), ("long", "hash=ripemd160"),
    ("long", "hash=sha512,size=128,keyfile-offset=7"), ("long", "hash=sha256,keyfile-size=16"),
    ("long", "keyfile-size=16"), ("long", "hash=sha256,keyfile-offset=50"),
    ("long", "offset=8,skip=16,sector-size=4096"), ("short", ""), ("short", "hash=sha256"),
]
SYSTEMDS = {"252": ("bookworm", "systemd"), "257": ("trixie", "systemd-cryptsetup")}

# Each tool, and the number of a case
CASES = [*((version, n) for version in ("2.6", "2.8") for n in range(len(CRYPTSETUP))),
         *((version, n) for version in SYSTEMDS for n in range(len(SYSTEMD)))]


def rescue_options(tool: str, case: int) -> str:
    """Return the options that the man page gives for a case."""
    if tool not in SYSTEMDS:
        return f"--type plain --cipher {CIPHER} {CRYPTSETUP[case]}"
    key_file, options = SYSTEMD[case]
    words = ["--" + ("key-" * word.startswith("size")) + word
             for word in options.split(",") if word]
    return f"--type plain --cipher {CIPHER} --systemd --key-file {key_file} {' '.join(words)}"


def _systemd(version: str) -> str:
    suite, package = SYSTEMDS[version]
    root = cache.fixture(f"systemd-{version}", [suite, package],
                         lambda out: Apt(suite).unpack([package], out, closure=True))
    lib = root / "usr/lib/x86_64-linux-gnu"
    return (f"OPENSSL_MODULES={lib}/ossl-modules {lib}/ld-linux-x86-64.so.2 "
            f"--library-path {lib}:{lib}/systemd {root}/usr/lib/systemd/systemd-cryptsetup")


def _open(tool: str, case: int) -> str:
    if tool in SYSTEMDS:
        key_file, options = SYSTEMD[case]
        return (f"{_systemd(tool)} attach volume $loop /tmp/{key_file} "
                f"'plain,headless,cipher={CIPHER},size=256,{options}'")
    options = shlex.join(rescue_options(tool, case).split())
    return (f"{cryptsetup.stock(tool)}/cryptsetup open -q --key-size 256 {options} "
            "$loop volume <long")


def made() -> Path:
    """Return a directory with a volume TOOL-CASE for each of the CASES that the tool accepts."""
    def build(out: Path) -> None:
        for name, content in FILES.items():
            (out / name).write_bytes(content)
        script = f"""
            modprobe -a aesni_intel loop dm-crypt gemcrypt
            cd /tmp
            cp /share/* .
            truncate -s {SIZE} image
            loop=$(losetup --find --show image)
            keep() {{
                head -c $(blockdev --getsize64 /dev/mapper/volume) data |
                    dd of=/dev/mapper/volume conv=fsync status=none
                dmsetup remove volume
                cp image /share/$1
            }}\n"""
        script += "".join(f"if {_open(tool, case)}; then keep {tool}-{case}; fi\n"
                          for tool, case in CASES)
        (out / "log").write_text(run_on(USER_MODE, script, share=out).output)

    return cache.fixture("plain-keys", [repr(CRYPTSETUP), repr(SYSTEMD), repr(CASES), repr(FILES)],
                         build, "opening plain volumes with cryptsetup and systemd")
