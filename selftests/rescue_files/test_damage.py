# SPDX-License-Identifier: GPL-2.0-only
"""Damaged, hostile and changing images: what can be saved is, and the status tells the truth."""

import os
import re
import struct

import pytest

from fscrypt.fscrypt_files import Inode
from fscrypt.fscrypt_image import encrypt_name
from lab.guest import blank_disk
from lab.host import run
from rescue.rescue_desk import FAILED, INCOMPLETE
from rescue_files import archives
from rescue_files.archives import under
from rescue_files.guest import MIB, RICH
from rescue_files.workbench import KEYED, by_the_kernel

TOP = f"/{RICH}"


def without(layout, *names):
    return {name: member for name, member in under(by_the_kernel(layout), str(RICH)).items()
            if name.split("/")[0] not in names}


def context(bench, inode):
    bench.debugfs(f"ea_get -f context {inode} c")
    return (bench.path / "context").read_bytes()


@pytest.mark.parametrize(("command", "says"), [
    ("clri {}", "has been deleted"),
    ("sif {} mode 0170644", "of no known type"),
    ("sif {} size 0x7000000000000000", "size is impossible"),
    ("sif {} flags 0x80000", "not marked as encrypted"),
    ("sif {} flags 0x10080800", "both inline and encrypted"),
    ("sif {} block[0] 0", "extent"),
    ("sif {} block[5] 0x7fffffff", "map of blocks is damaged"),
    ("ea_rm {} c", "policy is missing"),
    ("ea_rm {0} c\nea_set {0} c short", "policy is damaged"),
    ("ea_rm {0} c\nsif {0} flags 0x80000", "not its directory's"),
])
def test_a_damaged_file_is_named_and_skipped(bench, command, says):
    bench.take("4k")
    bench.debugfs(*command.format(bench.inode(TOP, 9000)).splitlines())
    assert bench.rescue(f"{KEYED} {TOP}", INCOMPLETE, f"{TOP}/file: skipped: [^\n]*{says}"
                        ) == without("4k", "file")


@pytest.mark.parametrize(("size", "command", "says"), [
    (2 + 128, "sif {} size 4096", "link-101: skipped: it is too large"),
    (2 + 128, "sif {} block[5] 0x7fffffff", "link-101: skipped: its map of blocks"),
    (None, "sif {} flags 0x10080800", "entries are lost: it is marked as both inline"),
])
def test_a_damaged_link_or_directory(bench, size, command, says):
    bench.take("4k")
    bench.debugfs(command.format(bench.inode(TOP, size) if size else TOP))
    assert "link-101" not in bench.rescue(f"{KEYED} {TOP}", INCOMPLETE, says)


def test_a_bad_checksum_spoils_no_other_inode(bench):
    """The bad inode takes the cache's slot of a good one, which a second name then asks for."""
    bench.take("4k")
    bench.debugfs("mkdir new", "mkdir new/in", "cd new/in",
                  *(f"write key {name}" for name in "bcdef"), "ln b ../again", "sif b uid 7")
    before = bench.rescue("image new")
    block, offset = re.search(r"block (\d+), offset (\w+)", bench.debugfs("imap new/in/f")).groups()
    bench.patch(int(block) * 4096 + int(offset, 16) + 2, b"\xff")
    del before["in/f"]
    assert bench.rescue("image new", INCOMPLETE, "in/f: skipped: Inode checksum") == before


def test_a_directory_loses_only_its_bad_block(bench):
    bench.take("4k")
    whole = without("4k")
    [many] = re.findall(r"(\d+) +40755 .* \d{5} \S+ \S+ <enc", bench.debugfs(f"ls -l {TOP}"))
    bench.patch(bench.offset(f"<{many}>", 1) + 100, b"damage")
    saved = bench.rescue(f"{KEYED} {TOP}", INCOMPLETE, "many: some of its entries are lost")
    lost = whole.keys() - saved.keys()
    assert 0 < len(lost) < 20 and all(name.startswith("many/") for name in lost)

    bench.patch(bench.offset("plain") + 100, b"damage")
    bench.refuses("image plain/folder", FAILED, "cannot look for /plain/folder: Directory block")
    bench.debugfs("punch lost+found 1 1")
    bench.rescue("image lost+found", INCOMPLETE, "some of its blocks are missing")


def test_a_loop_of_directories_ends(bench):
    bench.take("4k")
    bench.debugfs("ln plain plain/folder/up", "ln <2> plain/folder/root", "ln <8> plain/journal")
    saved = bench.rescue(f"{KEYED} /", INCOMPLETE, "folder/up: skipped: it leads to a directory")
    assert "folder/root: skipped" in bench.errors and "journal: skipped" in bench.errors
    assert under(saved, "plain") == under(by_the_kernel("4k"), "plain")


def test_a_tree_too_deep_for_recursion(bench):
    run(["mke2fs", "-Fq", "-t", "ext4", "-N", "3000", blank_disk(bench.image, 8)])
    bench.image.chmod(0o644)
    bench.debugfs(*["mkdir d", "cd d"] * 2500)
    assert "/".join("d" * 2500) in bench.rescue("image /")


@pytest.mark.parametrize("name", [b"..", b".", b"../../x", b"/etc", b"", b"a\0b", b"holes"])
def test_no_encrypted_name_leads_out_of_the_archive(bench, name):
    bench.take("1k-inline")
    directory = Inode(0, context(bench, TOP)[-16:], b"")
    old, new = (encrypt_name(RICH, directory, each) for each in (b"link-absolute", name))
    bench.replace(old, new)
    assert bench.rescue(f"{KEYED} {TOP}", INCOMPLETE, "a name is damaged|have the same name"
                        ) == without("1k-inline", "link-absolute")


@pytest.mark.parametrize("name", [b"../../.", b"..\0....", b"/etc/xx", b"linkdir"])
def test_no_plain_name_leads_out_of_the_archive(bench, name):
    bench.take("1k-blockmap")
    bench.debugfs("cd plain", "symlink linkdir /etc", "mkdir hostile", "write key hostile/passwd")
    bench.replace(b"hostile", name)
    saved = bench.rescue("image plain", INCOMPLETE, "some of its entries are lost")
    assert saved["linkdir"].target == "/etc" and not any("passwd" in name for name in saved)


def test_a_name_cannot_drive_the_terminal(bench):
    bench.take("4k")
    bench.debugfs("write key plain/é\x1b[2J", "clri plain/é\x1b[2J")
    bench.rescue("image plain", INCOMPLETE, re.escape(r"/plain/é\033[2J: skipped"))


def test_damaged_links_and_attributes(bench):
    bench.take("1k-inline")
    bench.put("acl", struct.pack("<IHH", 1, 2, 6))
    bench.debugfs("ea_set -r -f acl plain/file system.posix_acl_access")
    assert "file" in bench.rescue("image plain", INCOMPLETE, "file: some of its extended attrib")
    bench.debugfs(f"sif {bench.inode(TOP, 9000)} file_acl 1")
    bench.patch(bench.offset(bench.inode(TOP, 2 + 128)), b"\xff\xff")
    assert bench.rescue(f"{KEYED} {TOP}", INCOMPLETE, "link-101: skipped: its target is damaged"
                        ) == without("1k-inline", "link-101")
    assert f"{TOP}/file: some of its extended attributes are lost" in bench.errors


@pytest.mark.parametrize(("index", "value"),
                         [(2, 112), (3, 0x0B), (3, 0x23), (4, 8), (4, 13), (5, 1)])
def test_a_policy_that_the_kernel_would_refuse(bench, index, value):
    bench.take("4k")
    stored = bytearray(context(bench, TOP))
    stored[index] = value
    bench.put("context", stored)
    bench.debugfs(f"ea_rm {TOP} c", f"ea_set -f context {TOP} c")
    bench.refuses(f"{KEYED} {TOP}", FAILED, "not one that the patched kernel makes")


@pytest.mark.parametrize("command", ["feature needs_recovery", "ssv state 0"])
def test_an_unclean_file_system_is_refused(bench, command):
    bench.take("4k")
    bench.debugfs(command)
    bench.refuses(f"{KEYED} {TOP}", FAILED, "not unmounted cleanly.*e2fsck -fy COPY")
    assert TOP.encode() in bench.run("--list image", INCOMPLETE, "may be out of date")


def test_a_file_system_with_known_errors(bench):
    bench.take("4k")
    bench.debugfs("ssv state 3")
    assert bench.rescue(f"{KEYED} {TOP}", INCOMPLETE, "marked as having errors") == without("4k")


def test_what_is_not_ext4(bench):
    bench.put("image", bytes(1024) + struct.pack("<IHH", 0xF2F52010, 1, 15).ljust(MIB, b"\0"))
    bench.refuses("image /", FAILED, "image holds f2fs, and only ext4")
    for content in b"", bytes(MIB):
        bench.put("image", content)
        bench.refuses("image /", FAILED, "cannot read image as ext4")
    bench.take("4k")
    bench.debugfs("feature FEATURE_I31")
    bench.refuses("image /", FAILED, "newer libext2fs")
    os.mkfifo(bench.path / "fifo")
    bench.refuses("fifo /", FAILED, "neither a file nor a block device")
    bench.refuses("absent /", FAILED, "cannot open absent")


def test_an_image_that_is_written_to_meanwhile(bench):
    bench.take("4k")
    with bench.start(f"{KEYED} {TOP} -") as process:
        os.read(process.stdout.fileno(), 1)
        bench.patch(0, b"boot")
        errors = process.communicate()[1]
    assert process.returncode == INCOMPLETE and b"written to meanwhile" in errors


def test_a_disk_that_dies_in_the_middle_of_a_file(bench):
    """The pipe holds the program up inside the file, whose map of blocks it has read once."""
    bench.take("1k-blockmap")
    name = f"size-{3 * MIB + 1}"
    # The hole ends a run, so that the copy starts before the whole map has been read again.
    bench.debugfs(f"punch {bench.inode(TOP, 3 * MIB + 1)} 600 600")
    with bench.start(f"{KEYED} {TOP} -") as process:
        head = b""
        while name.encode() not in head:
            head += os.read(process.stdout.fileno(), 65536)
        os.truncate(bench.image, 0)
        rest, errors = process.communicate()
    assert process.returncode == INCOMPLETE
    assert re.search(rf"{name}: the bytes from \d+ on became zeros", errors.decode())
    assert b"can no longer be read" in errors
    saved, whole = archives.read(head + rest), without("1k-blockmap")
    assert saved[name].size == whole[name].size and saved["file"] == whole["file"]
