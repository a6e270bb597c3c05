# SPDX-License-Identifier: GPL-2.0-only
"""What gemcrypt-volume does with image files, which takes neither root nor a guest."""

import contextlib
import fcntl
import lzma
import os
import pty
import struct
import subprocess

import pytest

from lab.host import tool
from model import aead
from rescue.rescue_desk import NOBODY
from shared import golden, luks
from volume.folder import FORMAT, HEADER, places
from volume.inputs import KEY


@pytest.mark.quick
@pytest.mark.parametrize(("name", "size"), [
    (name, 512 << index % 4) for index, name in enumerate(aead.ALGORITHMS)])
def test_format_writes_what_the_model_does(folder, name, size):
    algorithm = aead.ALGORITHMS[name]
    os.truncate(folder.image, 24 << 20)
    folder.run(f"{FORMAT} --cipher {name} --sector-size {size} image")
    plaintext = folder.run("gemcrypt-rescue --key-file key image -").stdout
    assert len(plaintext) > 16 << 20 and not plaintext.strip(b"\0")

    image, end, nonces = folder.image.read_bytes(), len(plaintext) // size, set()
    # The edges of a batch and of a run of tags, and after the last sector the end mark
    for number in (0, 1, (8 << 20) // size + 1, (16 << 20) // size, end - 1, end):
        data, record = (image[place] for place in places(image, number))
        nonce = record[algorithm.tag_size:]
        aad = struct.pack("<Q", number * size // 512 + (number == end) * 2**54) + nonce
        sealed = aead.seal(name, KEY, nonce, aad, bytes(size))
        assert sealed[size:] == record[:algorithm.tag_size]
        assert sealed[:size] == data or number == end
        nonces.add(nonce)
    assert len(nonces) == 6


@pytest.mark.quick
def test_format_as_the_root_of_an_empty_container(folder):
    os.truncate(folder.image, 2 << 20)
    # A new /proc cannot be mounted where the tests themselves run in a container.
    container = [tool("bwrap"), "--unshare-user", "--unshare-ipc", "--unshare-net", "--uid", "0",
                 "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/sys", "--tmpfs", "/run",
                 "--bind", folder.path, folder.path]
    errors = folder.run(f"{FORMAT} image", prefix=container).stderr
    assert all(b"keyslots area" in line for line in errors.splitlines()), errors
    folder.run("gemcrypt-rescue --key-file key --verify image")


@pytest.mark.quick
def test_repair_and_inspect_need_no_root_but_open_does(folder):
    os.truncate(folder.image, 2 << 20)
    folder.run(f"{FORMAT} image")
    whole = folder.image.read_bytes()
    folder.image.write_bytes(whole[:HEADER] + bytes(4096) + whole[HEADER + 4096:])
    folder.run("gemcrypt-volume inspect image", 6)
    folder.run("gemcrypt-volume repair -q --key-file key image")
    assert folder.image.read_bytes() == whole
    assert b"needs root" in folder.run("gemcrypt-volume open image data", 2).stderr


@pytest.mark.quick
def test_a_format_that_is_declined_does_not_mend_the_old_header(folder):
    os.truncate(folder.image, 2 << 20)
    folder.run(f"{FORMAT} image")
    whole = folder.image.read_bytes()
    folder.image.write_bytes(damaged := whole[:1 << 14] + bytes(4096) + whole[5 << 12:])
    folder.run(f"{FORMAT.replace(' -q', '')} image", 1, input=b"no\n")
    assert folder.image.read_bytes() == damaged


@pytest.mark.quick
def test_an_image_that_is_locked_is_left_alone(folder):
    os.truncate(folder.image, 2 << 20)
    with folder.image.open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        assert b"is in use" in folder.run(f"{FORMAT} image", 5).stderr
    assert not folder.image.read_bytes().strip(b"\0")


@pytest.mark.quick
@pytest.mark.parametrize("recorded", [4096, 16384, 1 << 30])
def test_the_golden_end_mark_overrules_the_record(folder, recorded):
    folder.image.write_bytes(lzma.decompress(
        (golden.DIRECTORY / "volume/kcxaes_256_4096_marked.img.xz").read_bytes()))
    luks.edit(folder.image, "tokens.31.size", str(recorded))
    assert folder.run("gemcrypt-rescue image -", input=b"golden").stdout == golden.DATA


def test_a_search_for_a_good_sector_ends_or_shows_progress(folder):
    os.truncate(folder.image, 2 << 20)
    folder.run(f"{FORMAT} --header header image")
    folder.run(FORMAT.removesuffix(" --volume-key-file key") + " image")
    os.truncate(folder.image, 1 << 40)
    luks.edit(folder.path / "header", "tokens.31.size", str(1 << 39))
    assert b"does not fit" in folder.run("gemcrypt-volume repair -d key --header header image",
                                         4).stderr
    ours, theirs = pty.openpty()
    screen = b""
    with subprocess.Popen(["./gemcrypt-rescue", "--verify", "-d", "key", "--header", "header",
                           "image"], cwd=folder.path, stderr=theirs, **NOBODY) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # Reading fails once the program has ended.
            while b"MiB/s" not in screen:
                screen += os.read(ours, 4096)
        process.kill()
    os.close(ours)
    assert b"is the key right?" in screen and b"MiB/s" in screen
