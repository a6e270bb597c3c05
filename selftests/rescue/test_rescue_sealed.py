# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-rescue on authenticated volumes, against what the kernel reads in them."""

import lzma
import os
import re
import shutil
import struct
import subprocess

import pytest

from lab import cache
from lab.host import CHECKOUT, run, tool
from model.util import split
from rescue import journal, sealed
from rescue.rescue_desk import FAILED, HEADER, INCOMPLETE, WRONG_KEY
from rescue.sealed import VOLUMES, WRITES
from shared import golden, luks, volumes
from shared.native import SANITIZE
from shared.seeds import SEED

DISK, UTIL = CHECKOUT / "commands/disk", CHECKOUT / "commands/util"
# The kernel loses a write of each of these without a word.
MISDIRECTED = ("journal-beyond-the-end", "journal-in-progress", "journal-misdirected")


def take(desk, name, suffix=""):
    """Copy an image to "volume".  Return the arguments that read it, and the kernel's plaintext."""
    directory = sealed.made(name)
    desk.put("sealed.key", sealed.KEY)
    desk.put("volume", (directory / f"{name}{suffix}").read_bytes())
    for header in directory.glob(f"{name}.header"):
        desk.put(header.name, header.read_bytes())
    return (f"{VOLUMES[name].rescue_options(name)} volume",
            (directory / f"{name}{suffix}.plaintext").read_bytes())


def after(writes, size, sector):
    """Return what a volume holds after the first of the WRITES."""
    source, plaintext = sealed.data(2100 * sector), bytearray(sealed.data(size))
    for first, count, origin in WRITES[:writes]:
        plaintext[first * sector:(first + count) * sector] = \
            source[origin * sector:(origin + count) * sector]
    return plaintext


def change(desk, offset, content=None):
    """Write bytes to the volume, or else flip a bit."""
    with (desk.path / "volume").open("r+b") as file:
        content = content or bytes([os.pread(file.fileno(), 1, offset)[0] ^ 1])
        os.pwrite(file.fileno(), content, offset)


def ranges(desk):
    return [(int(a), int(b) + 1) for a, b in re.findall(r"bytes (\d+) to (\d+)", desk.errors)]


def use_sanitized_build(desk):
    shutil.copy(volumes.sanitized() / "gemcrypt-rescue", desk.path)
    # LeakSanitizer needs ptrace, which the program forbids.
    return {"env": {"ASAN_OPTIONS": "detect_leaks=0:exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}}


@pytest.mark.parametrize("name", [name for name in VOLUMES if name != "half-written"])
def test_closed_cleanly(desk, name):
    arguments, plaintext = take(desk, name)
    assert len(plaintext) > 512 << 10 and plaintext == sealed.data(len(plaintext))
    assert desk.rescue(f"{arguments} -", says="cannot tell" if name == "iv-only" else "^$"
                       ) == plaintext
    assert desk.rescue(f"--start 131071 --length 200001 {arguments} -") == plaintext[131071:331072]
    if name == "iv-only":
        desk.rescue(f"--verify {arguments}", FAILED, "has no tags")
    else:
        assert desk.rescue(f"--verify {arguments}", says=f"all {len(plaintext)} bytes pass") == b""


@pytest.mark.parametrize("name", [name for name in VOLUMES if VOLUMES[name].cuts])
def test_cut_off(desk, name):
    volume, needed_the_journal = VOLUMES[name], False
    for cut in volume.cuts:
        arguments, plaintext = take(desk, name, f".cut-{cut}")
        assert plaintext == after(cut, len(plaintext), volume.sector)
        assert desk.rescue(f"{arguments} -", says="^$") == plaintext

        in_luks = isinstance(volume, sealed.Luks) and not volume.detached
        image = journal.Image((desk.path / "volume").read_bytes(), HEADER * in_luks)
        for section in range(image.sections):
            change(desk, image.at(section, 0) + 511)
        desk.refuses(arguments, FAILED, "damaged journal: a commit ID.*--skip-unreadable")
        needed_the_journal |= plaintext != desk.rescue(
            f"--skip-unreadable {arguments} -", INCOMPLETE, "journal of volume is damaged")
    # The kernel may have emptied its journal at any one cut, but not at all of these.
    assert needed_the_journal or volume.cuts != sealed.CUTS


def test_a_real_power_cut(desk):
    desk.put("sealed.key", sealed.KEY)
    desk.put("volume", (sealed.crashed() / "busy").read_bytes())
    plaintext = desk.rescue(f"{sealed.BUSY.rescue_options('busy')} volume -")
    assert plaintext == (sealed.crashed() / "busy.plaintext").read_bytes()
    assert plaintext[:200 * 4096] == after(7, 200 * 4096, 4096)


def test_replays_what_the_kernel_would_of_any_journal(desk):
    desk.put("sealed.key", sealed.KEY)
    arguments, outcomes = f"{sealed.TINY.rescue_options('tiny')} volume -", set()
    for expected in sorted(sealed.crashed().glob("journal-*.plaintext")):
        print(expected.stem)
        desk.put("volume", expected.with_suffix("").read_bytes())
        # Of a sector that fails, nc1disk leaves the last 15 bytes of ciphertext in dd's buffer.
        plaintext = b"".join(sector if any(sector[:-15]) else bytes(512)
                             for sector in split(expected.read_bytes(), 512))
        outcomes.add(plaintext)
        if expected.stem == "journal-no-such-lap":
            # The kernel refuses it, though the sector with that stamp is not in use.
            assert not any(plaintext)
            assert desk.rescue(arguments, says="damaged journal.*no write was lost") == (
                expected.with_name("journal-111.plaintext").read_bytes())
        elif not any(plaintext) or expected.stem in MISDIRECTED:
            assert desk.rescue(arguments, FAILED, "has a damaged journal") == b""
        else:
            assert desk.rescue(arguments) == plaintext
    assert len(outcomes) >= 12


@pytest.mark.parametrize("sector", [512, 4096])
def test_journals_under_sanitizers(desk, sector):
    options = use_sanitized_build(desk)
    for cut in sealed.CUTS:
        arguments, plaintext = take(desk, f"kc-xaes-{sector}", f".cut-{cut}")
        assert desk.rescue(f"{arguments} -", **options) == plaintext
        desk.put("out", plaintext[:70001])
        desk.rescue(f"--resume {arguments} out", **options)
        assert desk.out == plaintext


@pytest.mark.parametrize(("name", "record"), [("kc-xaes-4096", 72), ("authenc", 64)])
def test_a_sector_that_fails_is_never_written(desk, name, record):
    arguments, plaintext = take(desk, name)
    image, size = journal.Image((desk.path / "volume").read_bytes()), VOLUMES[name].sector
    per_run = (128 << 10) // size

    def place(sector):
        """Return where a sector's record and its data are."""
        start = image.journal.stop + sector // per_run * (4096 + (128 << 10))
        return start + sector % per_run * record, start + 4096 + sector % per_run * size

    change(desk, place(3)[1] + size - 1)
    change(desk, place(per_run - 1)[0])  # the tag
    change(desk, place(per_run)[0] + record - 1)  # the IV
    change(desk, place(100)[0] + 31)  # the end of the HMAC, or the commitment
    for at, origin, length in zip(place(150), place(151), (record, size), strict=True):
        change(desk, at, image.bytes[origin:origin + length])
    bad = [(first * size, last * size)
           for first, last in ((3, 4), (per_run - 1, per_run + 1), (100, 101), (150, 151))]
    salvage = bytearray(plaintext)
    for start, end in bad:
        salvage[start:end] = bytes(end - start)

    assert desk.rescue(f"--verify {arguments}", INCOMPLETE, "fail authentication\n") == b""
    assert ranges(desk) == bad
    assert desk.rescue(f"--start {3 * size + 1} --length 1 {arguments} -", FAILED) == b""
    desk.rescue(f"{arguments} out", FAILED,
                f"fails authentication.*from byte {3 * size} .*--skip-unreadable.*--resume")
    assert desk.out == plaintext[:3 * size]
    desk.rescue(f"--resume --skip-unreadable {arguments} out", INCOMPLETE, "written as zeros")
    assert (desk.out, ranges(desk)) == (salvage, bad)

    # What was rescued before a sector went bad is kept, even if the copy passes it again.
    desk.put("out", bytes(512) + plaintext[512:125 * size])
    desk.rescue(f"--resume --skip-unreadable {arguments} out", INCOMPLETE, "were left as")
    assert desk.out == plaintext[:125 * size] + salvage[125 * size:]


def test_resuming_remembers_the_gaps(desk):
    arguments, plaintext = take(desk, "nc1disk-large")
    at = (desk.path / "volume").stat().st_size - (1 << 20) - 4096
    change(desk, at)
    desk.rescue(f"--skip-unreadable {arguments} out", INCOMPLETE)
    gap = ranges(desk)
    desk.rescue(f"--resume --skip-unreadable {arguments} out", INCOMPLETE, "were left as")
    assert ranges(desk) == gap and gap[0][1] <= len(plaintext) - (1 << 20)
    desk.rescue(f"--resume {arguments} out", FAILED, "fails authentication")
    change(desk, at)
    desk.rescue(f"--resume {arguments} out", says=f"resuming at byte {gap[0][0]}")
    assert desk.out == plaintext


def test_sectors_that_were_never_written(desk):
    arguments, plaintext = take(desk, "half-written")
    assert desk.rescue(f"--skip-unreadable {arguments} -", INCOMPLETE) == plaintext
    assert ranges(desk) == [(512 << 10, len(plaintext))]


def test_a_wrong_key_writes_nothing(desk):
    arguments, _ = take(desk, "kc-xaes-4096")
    desk.put("out", b"precious")
    for wrong in ("--key-file key", "--cipher aes-kcxaes-random --keyfile-offset 1"):
        desk.rescue(f"--force --skip-unreadable {arguments} out {wrong}", WRONG_KEY, "no sector")
    assert desk.out == b"precious"


@pytest.mark.parametrize("name", ["patched", "hmac-sha512", "hmac-key-size"])
def test_the_volume_key(desk, name):
    _, plaintext = take(desk, name)
    assert desk.rescue("--volume-key-file sealed.key volume -") == plaintext


@pytest.mark.parametrize(("offset", "form", "value", "says"), [
    (0, "B", 0, "no dm-integrity superblock"),
    (8, "B", 8, "unknown version"),
    (9, "B", 0, "tags on a separate device"),
    (9, "B", 32, "damaged.*interleave"),
    (10, "H", 0, "damaged.*tag size"),
    (10, "H", 256, "damaged.*tag size"),
    (10, "H", 40, "40-byte tags, which do not suit kcxaes"),
    (10, "H", 8, "8-byte tags, which do not suit kcxaes"),
    (12, "I", 0, "damaged.*no journal"),
    (12, "I", 2**32 - 1, "truncated within.*or the superblock is damaged"),
    (12, "I", 3, "wrong layout"),
    (9, "B", 14, "wrong layout"),
    (16, "Q", 2**64 - 8, "^$"),
    (16, "Q", 9, "^$"),
    (16, "Q", 8, "data past the 4096 bytes that its dm-integrity superblock gives"),
    (24, "I", 0, "wrong layout"),
    (24, "I", 0x09, "journal MAC"),
    (24, "I", 0x0a, "recalculated"),
    (24, "I", 0x0c, "bitmap"),
    (24, "I", 0x28, "inline tags"),
    (24, "I", 0x48, "keyed discards"),
    (24, "I", 0x108, "unknown flag"),
    (28, "B", 4, "damaged.*sector size"),
    (28, "B", 0, "512-byte sectors, not 4096"),
])
def test_the_tags_overrule_a_damaged_superblock(desk, offset, form, value, says):
    arguments, plaintext = take(desk, "patched", ".cut-3")
    change(desk, HEADER + offset, struct.pack(f"<{form}", value))
    assert desk.rescue(f"{arguments} -", says=says) == plaintext


@pytest.mark.parametrize("name", ["kc-xaes-512", "kc-xaes-4096", "legacy-padding", "authenc",
                                  "nc1disk-large", "nc1disk-detached", "hmac-sha256", "patched"])
def test_a_lost_superblock(desk, name):
    volume = VOLUMES[name]
    arguments, plaintext = take(desk, name, f".cut-{volume.cuts[-1]}" if volume.cuts else "")
    start = HEADER * (isinstance(volume, sealed.Luks) and not volume.detached)
    change(desk, start, bytes(4096))
    assert desk.rescue(f"{arguments} -", says="layout that its tags confirm") == plaintext


def test_a_lost_superblock_and_journal_on_a_larger_device(desk):
    arguments, plaintext = take(desk, "nc1disk-large")
    end = journal.Image((desk.path / "volume").read_bytes(), HEADER).journal.stop
    change(desk, HEADER, bytes(end - HEADER))
    os.truncate(desk.path / "volume", 100 << 20)
    assert desk.rescue(f"--skip-unreadable {arguments} -", INCOMPLETE,
                       "older than the last sync.*nothing gives the size") == plaintext


@pytest.mark.parametrize("name", sorted(
    str(path.relative_to(golden.DIRECTORY)) for path in golden.DIRECTORY.glob("*/*.img.xz")))
def test_golden_volumes_with_and_without_their_superblocks(desk, name):
    desk.put("volume", image := lzma.decompress((golden.DIRECTORY / name).read_bytes()))
    # cryptsetup's were written no further than that.
    arguments = "--length 8K " * name.startswith("authenticated") + "volume -"
    assert desk.rescue(arguments, stdin=b"golden", says="^$") == golden.DATA
    change(desk, image.index(b"integrt\0"), bytes(4096))
    assert desk.rescue(arguments, stdin=b"golden") == golden.DATA


def test_other_layouts_that_it_must_not_guess_at(desk):
    for name, says in ("iv-only", "no dm-integrity superblock"), ("xaes", "in any layout"):
        arguments, _ = take(desk, name)
        change(desk, 0)
        desk.refuses(f"{arguments} --keyfile-offset 1", FAILED, says)

    arguments, _ = take(desk, "kc-xaes-4096", ".cut-1")
    image = journal.Image((desk.path / "volume").read_bytes())
    for section in range(image.sections):
        image.aim(section, 4)
    desk.put("volume", image.bytes)
    desk.refuses(arguments, FAILED, "damaged journal: an entry makes no sense")

    arguments, _ = take(desk, "hmac-sha256")
    change(desk, HEADER + 10, bytes([47]))
    desk.rescue(f"--verify {arguments}", says="47-byte tags, which do not suit.*tags confirm")

    for field, value, says in (
            ("integrity.journal_encryption", "ctr(aes)", "journal encryption"),
            ("integrity.type", "poly1305", "with poly1305: that kind of integrity"),
            ("size", "8192", "different sizes")):
        arguments, _ = take(desk, "patched")
        luks.edit(desk.path / "volume", f"segments.0.{field}", value)
        desk.refuses(arguments, FAILED, says)


def test_cut_short_and_enlarged(desk):
    arguments, plaintext = take(desk, "kc-xaes-4096")
    runs = journal.Image((desk.path / "volume").read_bytes()).journal.stop
    os.truncate(desk.path / "volume", 3 << 20)
    assert desk.rescue(f"{arguments} -", says="larger than its dm-integrity super") == plaintext
    run_size = 4096 + (128 << 10)
    for size, left in ((run_size + 4096 + 8191, 33), (run_size + 100, 32), (run_size, 32)):
        os.truncate(desk.path / "volume", runs + size)
        assert desk.rescue(f"{arguments} -", INCOMPLETE, "truncated") == plaintext[:left * 4096]
    for size in (runs, runs - 1, 4095):
        os.truncate(desk.path / "volume", size)
        desk.refuses(arguments, FAILED, "truncated")


def test_memory_is_bounded_with_a_huge_journal(desk):
    """Half a million entries, all for different sectors, on a sparse volume of 1 TiB."""
    arguments, plaintext = take(desk, "nc1disk-detached")
    real = (desk.path / "volume").read_bytes()
    image, sections = journal.Image(real), 6500
    with (desk.path / "volume").open("wb") as file:
        file.write(real[:12] + struct.pack("<IQ", sections, 1 << 30) + real[24:4096])
        for section in range(sections):
            for sector in range(image.section_sectors):
                numbers = range((section * 8 + sector + 1000) * 10, 1 << 30)[:10 * (sector < 8)]
                file.write(b"".join(struct.pack("<Q40x", n) for n in numbers).ljust(504, b"\1")
                           + struct.pack("<Q", 0x1111111111111111 ^ (section << 32 | sector)))
        file.write(real[image.journal.stop:])
        file.truncate(1 << 40)
    assert desk.rescue(f"--skip-unreadable --length 512K {arguments} -", INCOMPLETE,
                       prefix=[tool("time"), "-f", "%M", "-o", "out"]) == plaintext[:512 << 10]
    assert int(desk.out.split()[-1]) < 24_000  # KiB


def test_fuzzer(tmp_path):
    files = [CHECKOUT / "selftests/rescue/fuzz.c",
             *(DISK / f"{name}.c" for name in ("integrity", "journal", "replay"))]
    program = cache.fixture("rescue-fuzzer", [*files, DISK, UTIL], lambda out: run([
        "clang", "-O1", "-g", *SANITIZE.split(), "-fsanitize=fuzzer", "-D_GNU_SOURCE",
        f"-I{CHECKOUT}/lib", f"-I{DISK.parent}", *files, "-o", out / "fuzz"])) / "fuzz"
    for log2_block in range(4):
        (tmp_path / str(log2_block)).write_bytes(
            struct.pack("<8sBBHIQIB3xHH", b"integrt", 4, 8, 72, 3, 256, 8, log2_block, 1200, 9999)
            + bytes([1, 1, 0])
            + b"".join(struct.pack("<BBBQ", n // 8, n % 8, 0, n * 5 % 13 << log2_block)
                       for n in range(24)))
    done = subprocess.run([program, f"-seed={SEED + 1}", "-runs=30000", "-max_len=600", tmp_path],
                          cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Done 30000 runs" in done.stderr, done.stderr[-4000:]
