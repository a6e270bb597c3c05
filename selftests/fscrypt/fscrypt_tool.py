# SPDX-License-Identifier: GPL-2.0-only
"""The host's half of fscrypt-tool.sh: its script, and the model's view of what it leaves."""

import hmac
import re
from pathlib import Path
from typing import Any

from lab import docs
from lab.guest import blank_disk
from lab.host import run
from model import aes, gem
from model.util import xor

from .fscrypt import BLOCK, DARYAINOOR, Policy
from .fscrypt_image import FOR_FILE, FOR_IDENTIFIER, derive

SECTIONS = ("Preparing a file system", "Choosing the modes", "Encrypting a directory",
            "Locking and unlocking", "Changing the passphrase", "A home directory")
POLICY = Policy(DARYAINOOR, DARYAINOOR)
# A protocol buffer with a key's IV, ciphertext and HMAC
WRAPPED_KEY = re.compile(rb"\x0a\x10(.{16})\x12(?:\x20(.{32})|\x40(.{64}))\x1a\x20(.{32})", re.S)

# The patches take no locks.  With a clock that counts instructions, a busy host does not make
# the debug kernel spend all its time on timer ticks.
QUICKLY: dict[str, Any] = {"cmdline": "lockdep.prove_locking=0",
                           "qemu": ["qemu-system-x86_64", "-icount", "shift=0"]}
# This runs the script of a system whose disk is /dev/vda.
IN_THE_SYSTEM = """
    modprobe gemcrypt
    mount /dev/vda /mnt
    for name in dev proc sys; do mount --bind /$name /mnt/$name; done
    chroot /mnt bash -eux -o pipefail /script"""
# Nobody is there to answer questions, and an emulator is slow to hash a passphrase.
UNATTENDED = """
fscrypt() {
    case $1 in
    setup) set -- "$@" --quiet --all-users --time=1ms ;;
    *) set -- "$@" --quiet ;;
    esac
    command fscrypt "$@"
}
"""


def blank_file_system(path: Path) -> Path:
    """Make an ext4 that lacks the encrypt feature."""
    run(["mke2fs", "-q", "-t", "ext4", "-b", str(BLOCK), blank_disk(path, 16)])
    return path


def functions(device: str) -> str:
    """Return the start of a script, with a function for each section of the manual."""
    return f"DEV={device}\n{UNATTENDED}" + "".join(
        f"{section.lower().replace(' ', '_')}() {{\n"
        f"{docs.commands('Documentation/fscrypt.rst', section)}}}\n" for section in SECTIONS)


def recipe(device: str) -> str:
    return functions(device) + Path(__file__).with_name("fscrypt-tool.sh").read_text()


def unwrap(key: bytes, metadata: bytes) -> bytes:
    """Return what this key wraps in a file of the tool's: HKDF-SHA256, AES-CTR and HMAC."""
    secret = hmac.digest(bytes(32), key, "sha256")
    cipher_key = hmac.digest(secret, b"\1", "sha256")
    mac_key = hmac.digest(secret, cipher_key + b"\2", "sha256")
    [(iv, wrapped)] = [(iv, short or long) for iv, short, long, tag in WRAPPED_KEY.findall(metadata)
                       if hmac.digest(mac_key, iv + (short or long), "sha256") == tag]
    counters = b"".join((int.from_bytes(iv) + n).to_bytes(16) for n in range(len(wrapped) // 16))
    return xor(wrapped, aes.encrypt(cipher_key, counters))


def check(output: str, image: bytes) -> None:
    """The name and the contents on disk must be the model's, under the key that the tool made."""
    [protector] = re.findall(r"^spare protector: (\w+)$", output, re.M)
    [(path, policy)] = re.findall(r"^policy of (\S+): (\w+)$", output, re.M)
    master = unwrap(unwrap(bytes(32), bytes.fromhex(protector)), bytes.fromhex(policy))
    stored = POLICY.pack(derive(FOR_IDENTIFIER, b"", 16, master))
    keys = {derive(FOR_FILE, nonce, master=master)
            for nonce in re.findall(re.escape(stored) + b"(.{16})", image, re.S)}
    assert len(keys) == 2, "a directory and a file"
    for plain, size in (b"a name", 64), (f"the secret of {path}\n".encode(), BLOCK):
        assert any(gem.encrypt("daryainoor", key, bytes(32), plain.ljust(size, b"\0")) in image
                   for key in keys), plain
    assert b"the secret of" not in image
