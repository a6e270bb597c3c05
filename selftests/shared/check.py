# SPDX-License-Identifier: GPL-2.0-only
"""Run gemcrypt-check, read its findings, and do what its fixes say."""

import re
import shlex
import struct
import uuid
from dataclasses import dataclass
from pathlib import Path

from lab.system import System

FINDING = re.compile(r"^(ok|note|warning|PROBLEM) +(.*)(?:\n {9}fix: (.*))?\n", re.MULTILINE)
KEY_LINE = "1 I------ 1 perm 1f030000 0 0 asymmetri {name}: {identifier}: X509.rsa\n"

# Lines for modprobe.d, and the module that each blocks, if any.
MODPROBE_LINES = {
    "blacklist gemcrypt": "gemcrypt",
    "install crypto-daryainoor /bin/true": "gemcrypt",
    "alias crypto-dary* off": "gemcrypt",
    "options gemcrypt long_messages=always": "gemcrypt",
    "install dm-crypt echo no": "dm_crypt",
    "install dm_bufio /bin/true": "dm_integrity",
    "options dm-bufio max_age_seconds=long": "dm_integrity",
    "blacklist authenc": "authenc",
    "blacklist af_alg": "af_alg",
    "alias net-pf-38 off": "af_alg",
    "install algif_aead /bin/false": "algif_aead",
    "alias algif-skcipher off": "algif_skcipher",
    "install gemcrypt /bin/false": None,
    "blacklist algif_aead": None,
    "blacklist dm-crypt": None,
    "install authencesn /bin/false": None,
    "alias crypto-daryainoor gemcrypt": None,
    "options gemcrypt impl=fastest long_messages=1 unknown=1": None,
    "options dm-bufio max_age_seconds=60": None,
    "softdep dm-crypt pre: absent": None,
    "# blacklist gemcrypt": None,
}


@dataclass(frozen=True)
class Finding:
    level: str
    text: str
    fix: str


def signature_list(certificate: bytes) -> bytes:
    """Return the EFI_SIGNATURE_LIST that holds one X.509 certificate."""
    x509 = uuid.UUID("a5c059a1-94e4-4aa7-87b5-ab155c2bf072").bytes_le
    entry = bytes(16) + certificate
    return x509 + struct.pack("<III", 28 + len(entry), 0, len(entry)) + entry


def parse(output: str) -> list[Finding]:
    """Read a report, which must hold nothing but findings, and a fix for each that is not ok."""
    assert not FINDING.sub("", output), output
    found = [Finding(*fields) for fields in FINDING.findall(output)]
    assert all(bool(each.fix) == (each.level != "ok") for each in found), output
    return found


def findings(debian: System, arguments: str = "--quiet") -> list[Finding]:
    done = debian.attempt(f"gemcrypt-check {arguments}")
    found = parse(done.stdout)
    assert done.returncode == any(each.level == "PROBLEM" for each in found), done.stdout
    return found


def follow(debian: System, found: list[Finding]) -> None:
    """Make each edit that the fixes ask for, and then run each of their commands once."""
    commands: list[str] = []
    for fix in dict.fromkeys(each.fix for each in found):
        if copy := re.search(r"copy (/\S+) to (/\S+),", fix):
            debian.run(f"cp -n {copy[1]} {copy[2]}")
            fix = fix.replace("the copy", f"{copy[2]}/{Path(copy[1]).name}")
        fix = fix.replace("the kernel's command line", "/proc/cmdline")
        if edit := re.search(r'remove (the line )?"(.*?)"( in ".*")? from (/[^ ,]+)', fix):
            path = debian.root / edit[4][1:]
            # Blanks, quotes, hyphens and continuation lines may differ.
            words = "[\"]?".join({" ": r"[\s\\]+", "_": "[-_]"}.get(c, re.escape(c))
                                 for c in edit[2])
            whole = rf"^\s*{words}\s*$" if edit[1] else rf'(?<![^\s=,"])"?{words}"?(?![^\s,"])'
            path.write_text(re.sub(whole, "", path.read_text(), flags=re.MULTILINE))
        commands += re.findall(r"run: ([^;]*)", fix)
    for command in dict.fromkeys(commands):
        debian.run(f"sh -c {shlex.quote(command)}")
