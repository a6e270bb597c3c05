# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-rescue, run without privileges on volumes from dm-crypt and from the model."""

import os
import pty
import re
import resource
import select
import shlex
import shutil
import subprocess
import tempfile
import termios
from pathlib import Path

import pytest

from lab.host import tool
from model import gem
from runners import luks, volumes
from runners.volumes import DATA, KEY, PASSPHRASE, PLAIN

FAILED, USAGE, WRONG_KEY, INCOMPLETE = 1, 2, 3, 4
HEADER = 1 << 20
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
RAW = "--type plain --cipher capi:daryainoor(aes)-plain64 --key-file key"


class Desk:
    """A directory in which the user may write to everything, the volumes included."""

    def __init__(self, path):
        self.path = path
        path.chmod(0o777)
        shutil.copy(volumes.tools() / "gemcrypt-rescue", path)
        (path / "gemcrypt-rescue").chmod(0o755)
        self.put("key", KEY)
        self.put("passphrase", PASSPHRASE)

    def put(self, name, content):
        (self.path / name).write_bytes(content)
        (self.path / name).chmod(0o666)
        return self.path / name

    def take(self, name, size=None):
        return self.put(name, (volumes.made() / name).read_bytes()[:size])

    def start(self, arguments, prefix=(), **options):
        return subprocess.Popen([*prefix, "./gemcrypt-rescue", *shlex.split(arguments)],
                                cwd=self.path, **NOBODY, **options)

    def rescue(self, arguments, status=0, says="", stdin=b"", **options):
        """Run it, see that it changed no file but "out", and return its standard output."""
        before = {path: path.read_bytes() for path in self.path.iterdir()
                  if path.name != "out" and path.stat().st_size < 1 << 25}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(arguments, **pipes | options) as process:
            output, errors = process.communicate(stdin)
        assert process.returncode == status, errors
        assert re.search(says, errors.decode(), re.DOTALL), errors
        assert b"\r" not in errors
        assert [path for path in before if path.read_bytes() != before[path]] == []
        return output

    def refuses(self, arguments, status, says, **options):
        self.rescue(f"{arguments} out", status, says, **options)
        assert not (self.path / "out").exists()

    @property
    def out(self):
        return (self.path / "out").read_bytes()


@pytest.fixture
def desk():
    with tempfile.TemporaryDirectory() as name:
        yield Desk(Path(name))


@pytest.fixture
def volume(desk):
    return desk.take("daryainoor-512").rename(desk.path / "volume")


@pytest.mark.quick
@pytest.mark.parametrize("name", ["kohinoor", "daryainoor"])
@pytest.mark.parametrize(("sector", "key_size"), [(512, 16), (1024, 24), (4096, 32)])
def test_reads_what_the_model_wrote(desk, name, sector, key_size):
    skip = 2**33 + 8
    desk.put("volume", b"".join(
        gem.encrypt(name, KEY[:key_size], (skip + pos // 512).to_bytes(32, "little"),
                    DATA[pos:pos + sector]) for pos in range(0, 3 * sector, sector)))
    desk.rescue(f"--type plain --cipher capi:{name}(aes)-plain64 --key-file key --skip {skip} "
                f"--key-size {8 * key_size} --sector-size {sector} volume out")
    assert desk.out == DATA[:3 * sector]
    assert (desk.path / "out").stat().st_mode & 0o777 == 0o600


@pytest.mark.quick
@pytest.mark.parametrize(("arguments", "status", "says"), [
    ("", USAGE, "expected VOLUME and OUTPUT"),
    ("--no-such-option volume", USAGE, "try --help"),
    ("--start -1 volume", USAGE, "not a valid number"),
    ("--length 1X volume", USAGE, "not a valid number"),
    ("--length 99999999999T volume", USAGE, "not a valid number"),
    ("--offset 8 volume", USAGE, "needs --type plain"),
    ("--type plain volume", USAGE, "needs --cipher"),
    ("--type tcrypt volume", USAGE, "'luks' or 'plain'"),
    ("--key-file key --volume-key-file key volume", USAGE, "not both"),
    ("--keyfile-size 4 volume", USAGE, "need --key-file"),
    (f"{RAW} --header key volume", USAGE, "does not go with"),
    (f"{RAW} --key-size 512 volume", USAGE, "128, 192 or 256"),
    (f"{RAW} --sector-size 1000 volume", USAGE, "512, 1024"),
    (f"{RAW} --sector-size 4096 --skip 1 volume", USAGE, "whole number"),
    ("--type plain --cipher aes-kohinoor-plain64 volume", USAGE, "needs --hash"),
    ("--type plain --cipher aes-kohinoor-plain64 --hash none volume", FAILED, "cannot hash"),
    (f"{RAW} --cipher aes-xts-plain64 volume", FAILED, "not KohiNoor or DaryaiNoor"),
    (f"{RAW} --cipher aes-kohinoor-essiv:sha256 volume", FAILED, "plain64be IV"),
    (f"{RAW} --key-file passphrase volume", FAILED, "cannot read a key"),
    (f"{RAW} --key-file absent volume", FAILED, "cannot read a key"),
    (f"{RAW} --offset 128 volume", FAILED, "truncated"),
    (f"{RAW} --start 64K volume", FAILED, "holds only 65536 bytes"),
    (f"{RAW} --start 1 --length 64K volume", FAILED, "range ends outside"),
    ("volume", FAILED, "no LUKS header"),
    ("absent", FAILED, "No such file"),
    ("--header absent volume", FAILED, "absent: No such file"),
    (".", FAILED, "neither a file nor"),
])
def test_bad_input(desk, arguments, status, says):
    desk.put("volume", DATA[:65536])
    desk.refuses(arguments, status, says, stdin=b"passphrase\n")


@pytest.mark.quick
def test_overwrites_only_when_told_and_never_an_input(desk):
    volume = desk.put("volume", DATA[:4096])
    desk.put("out", DATA)
    desk.rescue(f"{RAW} volume out", FAILED, "exists.*--force")
    assert desk.out == DATA
    desk.rescue(f"{RAW} --force volume out")
    assert len(desk.out) == 4096

    (desk.path / "soft").symlink_to("volume")
    os.link(volume, desk.path / "hard")
    for output in ("volume", "./volume", "soft", "hard", "key"):
        desk.rescue(f"{RAW} --force volume {output}", FAILED, "would damage")
    with volume.open("r+b") as file:
        desk.rescue(f"{RAW} volume -", FAILED, "would damage", stdout=file)
    desk.rescue(f"{RAW} volume absent/out", FAILED, "cannot create")


@pytest.mark.quick
def test_output_that_fails(desk):
    desk.put("volume", DATA)
    whole = desk.rescue(f"{RAW} volume -")
    with open("/dev/full", "wb") as full:
        desk.rescue(f"{RAW} volume -", FAILED, "No space left on device", stdout=full)
    desk.rescue(f"{RAW} volume out", FAILED, "incomplete from byte 70001",
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (70001, 70001)))
    assert desk.out + desk.rescue(f"{RAW} --start 70001 volume -") == whole

    reader, writer = os.pipe()
    os.close(reader)
    desk.rescue(f"{RAW} volume -", FAILED, "Broken pipe", stdout=writer)
    os.close(writer)
    desk.rescue(f"{RAW} volume -", FAILED, "Bad file descriptor", preexec_fn=lambda: os.close(1))


def test_constant_memory_and_positions_past_32_bits(desk):
    os.truncate(desk.put("volume", b""), 5 << 30)
    tail = desk.rescue(f"{RAW} --start {(5 << 30) - 512} volume -")
    tweak = ((5 << 21) - 1).to_bytes(32, "little")
    assert tail == gem.decrypt("daryainoor", KEY, tweak, bytes(512))
    desk.rescue(f"{RAW} --length 256M volume -", stdout=subprocess.DEVNULL,
                prefix=[tool("time"), "-f", "%M", "-o", "out"])
    assert int(desk.out) < 20_000  # KiB


@pytest.mark.parametrize("name", ["daryainoor-512", "daryainoor-4096", "kohinoor-1024",
                                  "kohinoor-2048", "iv-tweak", "paused"])
def test_luks2(desk, name):
    desk.take(name)
    desk.rescue(f"--key-file passphrase {name} out", says="^$")
    assert desk.out == DATA
    for start, length in ((0, 1), (4095, 2), (777, (1 << 20) + 5), (len(DATA) - 1, 1)):
        assert desk.rescue(f"--key-file passphrase --start {start} --length {length} {name} -"
                           ) == DATA[start:start + length]


@pytest.mark.parametrize("name", PLAIN)
def test_plain(desk, name):
    desk.take(name)
    assert desk.rescue(f"--type plain {PLAIN[name][1]} {name} -", stdin=PASSPHRASE + b"\n") == DATA


@pytest.mark.parametrize("name", ["detached", "decrypting"])
def test_detached_header(desk, name):
    desk.take(name)
    desk.take(f"{name}.header")
    arguments = f"--key-file passphrase --header {name}.header {name}"
    assert desk.rescue(f"{arguments} -") == DATA
    desk.rescue(f"--force {arguments} {name}.header", FAILED, "would damage")
    desk.refuses(name, FAILED, "no LUKS header; see --header")
    desk.refuses(f"{name}.header", FAILED, "is a detached header")


@pytest.mark.parametrize(("options", "stdin"), [
    ("", PASSPHRASE + b"\nmore"),
    ("--key-file -", volumes.SECOND_PASSPHRASE),
    ("--key-file padded --keyfile-offset 3 --keyfile-size 13", b""),
    ("--volume-key-file key", b""),
])
def test_ways_to_unlock(desk, volume, options, stdin):
    desk.put("padded", b"abc" + PASSPHRASE + b"def")
    assert desk.rescue(f"{options} volume -", stdin=stdin) == DATA


def test_wrong_passphrase_leaves_the_output_alone(desk, volume):
    desk.refuses("volume", WRONG_KEY, "wrong passphrase", stdin=b"wrong\n")
    desk.refuses("--key-file - volume", WRONG_KEY, "final newline", stdin=PASSPHRASE + b"\n")
    desk.refuses("--volume-key-file - volume", WRONG_KEY, "not the volume key", stdin=bytes(32))
    desk.refuses("volume", FAILED, "no passphrase")
    desk.put("out", b"precious")
    desk.rescue("--force --key-file key volume out", WRONG_KEY)
    assert desk.out == b"precious"


@pytest.mark.parametrize(("name", "says"), [
    ("xts", "aes-xts-plain64, not KohiNoor or DaryaiNoor"),
    ("serpent", "cipher serpent-cbc-essiv:sha256"),
    ("luks1", "LUKS1"),
    ("integrity", "authenticated"),
])
def test_other_ciphers(desk, name, says):
    desk.take(name)
    desk.refuses(f"--key-file passphrase {name}", FAILED, says)


@pytest.mark.parametrize(("field", "value", "says"), [
    ("config.requirements", {"mandatory": ["from-the-future"]}, "feature 'from-the-future'"),
    ("segments.0.type", "from-the-future", "unknown type"),
    ("segments.0.sector_size", 8192, "sector size|damaged"),
    ("segments.0.encryption", "capi:daryainoor(aes)-benbi", "cannot read"),
    ("segments.0.integrity", {"type": "hmac(sha256)", "journal_encryption": "none",
                              "journal_integrity": "none"}, "authenticated"),
])
def test_headers_that_it_must_not_guess_at(desk, volume, field, value, says):
    luks.edit(volume, field, value)
    desk.refuses("--key-file passphrase volume", FAILED, says)


def test_keyslots_that_need_the_module(desk, volume):
    luks.edit(volume, "keyslots.0.area.encryption", "aes-daryainoor-plain64")
    assert desk.rescue("--key-file - volume -", says="keyslot 0.*needs the module",
                       stdin=volumes.SECOND_PASSPHRASE) == DATA
    luks.edit(volume, "keyslots.5.area.encryption", "aes-daryainoor-plain64")
    desk.refuses("--key-file passphrase volume", FAILED, "no keyslot.*--volume-key-file")
    assert desk.rescue("--volume-key-file key volume -") == DATA


def test_damaged_header_is_read_and_not_repaired(desk, volume):
    image = volume.read_bytes()
    for damaged in (bytes(16384) + image[16384:], image[:16384] + bytes(16384) + image[32768:]):
        desk.put("volume", damaged)
        assert desk.rescue("--key-file passphrase volume -") == DATA
    desk.put("backup", image[:HEADER])
    desk.put("volume", bytes(HEADER) + image[HEADER:])
    assert desk.rescue("--key-file passphrase --header backup volume -") == DATA


@pytest.mark.parametrize("size", [100, 20000, 500000, HEADER, HEADER + 511])
def test_truncated_before_the_data(desk, size):
    desk.take("daryainoor-512", size)
    desk.refuses("--key-file passphrase daryainoor-512", FAILED, "truncated")


def test_truncated_in_the_data(desk, volume):
    os.truncate(volume, HEADER + 5000)
    assert desk.rescue("--key-file passphrase volume -", INCOMPLETE, "truncated") == DATA[:4608]
    assert desk.rescue("--key-file passphrase --length 4608 volume -") == DATA[:4608]


def test_truncated_between_sectors(desk, volume):
    luks.edit(volume, "segments.0.size", "8192")
    assert desk.rescue("--key-file passphrase volume -") == DATA[:8192]
    os.truncate(volume, HEADER + 4096)
    assert desk.rescue("--key-file passphrase volume -", INCOMPLETE, "truncated") == DATA[:4096]

    ext4 = (volumes.made() / "ext4.plaintext").read_bytes()
    desk.take("ext4")
    assert desk.rescue("--key-file passphrase ext4 -") == ext4
    desk.take("ext4", HEADER + len(ext4) - 4096)
    assert desk.rescue("--key-file passphrase ext4 -", INCOMPLETE, "truncated") == ext4[:-4096]


@pytest.mark.parametrize(("name", "start"), [("crashed", 0), ("crashed-midway", 768 << 10)])
def test_crashed_reencryption(desk, name, start):
    end = start + (256 << 10)
    desk.take(name)
    arguments = f"--key-file passphrase {name}"
    desk.refuses(arguments, FAILED, f"bytes {start} to {end - 1}.*cryptsetup repair")
    desk.refuses(f"--length {start + 1} {arguments}", FAILED, "crashed")
    desk.refuses(f"--volume-key-file key {name}", FAILED, "two keys")
    if start:
        assert desk.rescue(f"--length {start} {arguments} -") == DATA[:start]
    assert desk.rescue(f"--start {end} {arguments} -") == DATA[end:]
    assert desk.rescue(f"--skip-unreadable {arguments} -", INCOMPLETE, f"{start} to {end - 1}"
                       ) == DATA[:start] + bytes(end - start) + DATA[end:]


def test_on_a_terminal(desk, volume):
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)

    def screen_until(text):
        screen = b""
        while text not in screen:
            assert select.select([keyboard], [], [], 120)[0], screen
            screen += os.read(keyboard, 4096)
        return screen

    assert desk.start("volume -", **streams).wait() == FAILED
    screen_until(b"standard output is a terminal")

    process = desk.start("volume out", **streams)
    screen_until(b"Enter passphrase")
    process.terminate()
    process.wait()
    assert termios.tcgetattr(terminal)[3] & termios.ECHO

    process = desk.start("volume out", **streams)
    screen_until(b"Enter passphrase")
    os.write(keyboard, b"typo\n")
    assert b"wrong passphrase" in screen_until(b"Enter passphrase")
    os.write(keyboard, PASSPHRASE + b"\n")
    assert PASSPHRASE not in screen_until(b"#] 100%")
    assert process.wait() == 0
    assert desk.out == DATA
    os.close(keyboard)
    os.close(terminal)
