# SPDX-License-Identifier: GPL-2.0-only
"""What the archive holds, against tar's archive of the same directory under a patched kernel."""

import io
import json
import os
import re
import resource
import struct
import tarfile

import pytest

from fscrypt.fscrypt import HCTR2
from lab.guest import blank_disk
from lab.host import run
from rescue.rescue_desk import FAILED, INCOMPLETE
from rescue_files import archives
from rescue_files.archives import under
from rescue_files.guest import LAYOUTS, MIB, RICH, STOCK
from rescue_files.workbench import KEYED, by_the_kernel, original


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_policy(bench, layout):
    bench.take(layout)
    locked = json.loads(original(layout).with_suffix(".json").read_text())
    for policy in LAYOUTS[layout][1]:
        expected = under(by_the_kernel(layout), str(policy))
        status, says = 0, r"\A(\S+ \S+/socket: left out[^\n]*\n)?\Z"
        if policy.names == HCTR2:
            status, says = INCOMPLETE, r"\A[^\n]*in HCTR2, and stay encoded\n\Z"
            expected = {".": expected["."]} | {
                name: expected[clear]._replace(target=target or "")
                for clear, (name, target) in locked[str(policy)].items()}
        assert bench.rescue(f"{KEYED} {policy}", status, says) == expected, policy
    bench.refuses(f"{KEYED} {STOCK}", FAILED, "neither of gemcrypt's modes")
    assert bench.rescue("image plain", says="/plain is not encrypted") == under(
        by_the_kernel(layout), "plain")


def test_holes_take_no_room(bench):
    bench.take("4k")
    with tarfile.open(fileobj=io.BytesIO(bench.run(f"{KEYED} {RICH} -"))) as archive:
        stored = {each.name[2:]: sum(size for _, size in each.sparse)
                  for each in archive if each.sparse}
    assert stored == {"holes": 4096, "only-a-hole": 0, "huge": 3 * 4096, "fragments": 200 * 4096,
                      "preallocated": 4096, "é" * 100: 4096}


def test_a_path_inside_an_encrypted_directory(bench):
    bench.take("4k")
    assert bench.rescue(f"{KEYED} //{RICH}/./folder/") == under(by_the_kernel("4k"),
                                                                 f"{RICH}/folder")
    bench.refuses(f"{KEYED} {RICH}/absent", FAILED, f"image has no /{RICH}/absent; PATH counts")
    bench.refuses(f"{KEYED} {RICH}/..", FAILED, "image has no")
    bench.refuses(f"{KEYED} {RICH}/file", FAILED, "not a directory")


def test_an_encrypted_file_that_was_moved_out_of_its_directory(bench):
    bench.take("4k")
    hctr2 = next(policy for policy in LAYOUTS["4k"][1] if policy.names == HCTR2)
    bench.debugfs(f"ln {bench.inode(f'/{RICH}', 9000)} /plain/moved")
    expected = by_the_kernel("4k")[f"{RICH}/file"]
    assert bench.rescue(f"{KEYED} plain")["moved"] == expected
    bench.debugfs(f"ln {bench.inode(f'/{hctr2}', 18)} /plain/link")
    bench.rescue(f"{KEYED} plain", INCOMPLETE, "/plain/link: names and link targets are in HCTR2")


def test_locked_names_where_the_hash_is_unsigned_or_was_changed(bench):
    """An indexed directory keeps the hash that it was made with."""
    bench.take("1k-inline")
    [top] = json.loads(original("1k-inline").with_suffix(".json").read_text())

    def inner_names():
        return {name.partition("/")[2] for name, member in
                bench.rescue(f"{KEYED} {top}", INCOMPLETE).items()
                if member.kind == tarfile.FIFOTYPE}

    before = inner_names()
    bench.debugfs("ssv def_hash_version tea")
    assert inner_names() == before
    bench.debugfs("ssv flags 2")
    assert not inner_names() & before


def test_blocks_of_64_kib_and_access_control_lists(bench):
    """No kernel here mounts such blocks, so these files are not encrypted."""
    data = os.urandom(3 * MIB + 5)
    bench.put("data", data)
    acl = struct.pack("<I" + "HHI" * 5, 2, 1, 6, 0, 2, 4, 1000, 4, 4, 0, 16, 4, 0, 32, 0, 0)
    bench.put("acl", acl)
    run(["mke2fs", "-Fq", "-t", "ext4", "-b", "65536", "-O", "^has_journal",
         blank_disk(bench.image, 16)])
    bench.image.chmod(0o644)
    bench.debugfs("write data data", "ea_set -f acl data system.posix_acl_access")
    with tarfile.open(fileobj=io.BytesIO(bench.run("image / -"))) as archive:
        assert archive.extractfile("./data").read() == data
        stored = archive.getmember("./data").pax_headers["SCHILY.xattr.system.posix_acl_access"]
    assert os.fsencode(stored) == acl


def test_memory_does_not_grow_with_a_file(bench):
    """The file's blocks are a hole in the image, and decrypt to noise."""
    size, limit = 300 * MIB, 32 * MIB
    bench.take("4k")
    os.truncate(bench.image, 400 * MIB)
    run(["resize2fs", "-f", bench.image])
    file = bench.inode(f"/{RICH}", 9000)
    extents = [f"insert_node --after {1000 + 25000 * n} 25000 {7000 + 25000 * n}" for n in range(3)]
    bench.debugfs(f"sif {file} size {size}", f"extent_open {file}", "last_leaf", *extents)
    with bench.start(f"{KEYED} {RICH} -", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_DATA, (limit, limit))) as process:
        total = sum(map(len, iter(lambda: process.stdout.read(MIB), b"")))
    assert process.returncode == 0 and total > 75000 * 4096


def test_gnu_tar_unpacks_what_the_kernel_showed(bench):
    bench.take("home")
    bench.run("image private out", stdin=b"first\n")
    (bench.path / "private").mkdir()
    output = run(["tar", "-xpf", "out", "-C", "private", "--numeric-owner", "--xattrs",
                  "--xattrs-include=*", "--warning=no-timestamp"], bench.path,
                 {"LC_ALL": "C.UTF-8"})
    assert set(re.findall(r"keyword .(\w+)|$", output)) <= {"hdrcharset", ""}, output
    run(["tar", "--format=pax", "--sparse", "--numeric-owner", "--xattrs", "--xattrs-include=*",
         "-cf", "again", "-C", "private", "."], bench.path)

    def with_only_mtime(members):
        return {name: each._replace(times=each.times[:1]) for name, each in members.items()}

    assert with_only_mtime(archives.read((bench.path / "again").read_bytes())) == with_only_mtime(
        under(by_the_kernel("home"), "private"))
