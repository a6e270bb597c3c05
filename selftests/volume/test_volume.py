# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-volume, on Debian's kernels with their default settings."""

import hashlib
import lzma
import shlex
import struct
import subprocess

import pytest

from lab import cryptsetup
from model import aead
from shared import golden, volumes
from volume.inputs import DATA, KEY


def plaintext(image, name, key, count):
    """Have the model open the first sectors of an image that has one run of tags."""
    algorithm = aead.ALGORITHMS[name]
    log2_interleave, record, provided, log2_block = struct.unpack_from(
        "<9xBH4xQ4xB", image, image.index(b"integrt\0"))
    assert record == algorithm.tag_size + algorithm.nonce_size
    size, data = 512 << log2_block, len(image) - provided * 512
    records = data - -(-(record << log2_interleave - log2_block) // 4096) * 4096

    opened, nonces = b"", set()
    for index in range(count // size):
        entry = image[records + index * record:][:record]
        tag, nonce = entry[:algorithm.tag_size], entry[algorithm.tag_size:]
        assert nonce not in nonces
        nonces.add(nonce)
        aad = struct.pack("<Q", index * size // 512) + nonce
        opened += aead.unseal(name, key, nonce, aad, image[data + index * size:][:size] + tag)
    return opened


def assert_agrees_with_the_model(path):
    # The sector after the data is as format wrote it.
    opened = plaintext(path.read_bytes(), path.stem.split("_")[0], KEY, len(DATA) + 4096)
    assert opened == DATA + bytes(4096), path.stem


# This folder's other tests have the other kernels and libraries.
@pytest.mark.parametrize("series", [
    "5.10", *(pytest.param(series, marks=pytest.mark.slow) for series in ("6.12", "newest"))])
def test_everyday_use(run, tmp_path, series):
    run(series, "./everyday.sh")
    assert_agrees_with_the_model(tmp_path / "kcxaes_4096.img")


@pytest.mark.parametrize(("series", "step"), [
    ("user-mode", 3), pytest.param("5.10", 1, marks=pytest.mark.slow)])
def test_refusals(run, tmp_path, series, step):
    volumes.token_plugin(tmp_path)
    run(series, f"KILL_STEP={step} ./refusals.sh")


@pytest.mark.parametrize("images", [
    pytest.param(["kc-xaes_512", "xaes21_1024", "ctxplus_2048"], id="some"),
    pytest.param([f"{name}_4096" for name in aead.ALGORITHMS], id="all", marks=pytest.mark.slow)])
def test_formats(run, tmp_path, images):
    run("newest", f"PATCHED={shlex.quote(str(cryptsetup.patched()))} ./formats.sh "
                  + " ".join(images))
    for image in images:
        assert_agrees_with_the_model(tmp_path / f"{image}.img")


@pytest.mark.quick
@pytest.mark.parametrize("path", sorted(golden.DIRECTORY.glob("volume/*")), ids=lambda p: p.name)
def test_golden_volume_agrees_with_the_model(path):
    key = hashlib.sha256(b"kcxaes").digest()
    assert plaintext(lzma.decompress(path.read_bytes()), "kcxaes", key, 8192) == golden.DATA


@pytest.mark.quick
@pytest.mark.parametrize(("arguments", "message"), [
    ("", "expected format, open, close, status"),
    ("erase DEV", "expected format, open, close, status"),
    ("format DEV extra", "usage: gemcrypt-volume format"),
    ("open DEV", "usage: gemcrypt-volume open"),
    ("format --readonly DEV", "--readonly does not go with format"),
    ("open --cipher xaes DEV data", "--cipher does not go with open"),
    ("format --cipher aes-kcxaes-plain64 DEV", "must be 'random'"),
    ("format --cipher capi:kc-xaes(aes)-plain DEV", "must be 'random'"),
    ("format --cipher aes-xts-plain64 DEV", "none of gemcrypt's AEADs"),
    ("format --cipher aes-daryainoor-random DEV", "none of gemcrypt's AEADs"),
    ("format --cipher serpent-xaes-random DEV", "none of gemcrypt's AEADs"),
    ("format --sector-size 8192 DEV", "512, 1024, 2048 or 4096"),
    ("format --offset 2047 DEV", "a multiple of 8"),
    ("format --pbkdf-memory -1 DEV", "not a valid number"),
    ("format --iter-time 1 --pbkdf-force-iterations 4 DEV", "not both"),
    (f"format --label {'x' * 48} DEV", "at most 47"),
    ("open --keyfile-size 8 DEV data", "need --key-file"),
    ("format --device-size 1GB DEV", "a multiple of 4096 bytes, such as 1000001536"),
    ("resize --device-size 0 data", "a multiple of 4096"),
    ("resize --device-size 1Q data", "not a valid number"),
    ("resize --device-size 9999999T data", "not a valid number"),
    ("scrub --key-file key data", "--key-file does not go with scrub"),
    ("repair -d key --volume-key-file key DEV", "not both"),
    ("repair --undo old --undo-file new DEV", "--undo-file does not go with --undo"),
    ("format --ask-systemd DEV", "--ask-systemd does not go with format"),
    ("format --uuid 1234 DEV", "32 hexadecimal digits"),
    ("open --key-slot 32 DEV data", "not a valid number"),
    ("open --persistent --if-closed DEV data", "does not go with --if-closed"),
    ("scrub --all data", "usage: gemcrypt-volume scrub"),
    ("scrub --all --erase", "--erase does not go with --all"),
    ("scrub --erase --resume data", "must see the whole volume"),
    ("open DEV a/b", "no valid name"),
    ("close control", "no valid name"),
    (f"status {'x' * 79}", "no valid name"),
])
def test_bad_usage(tmp_path, arguments, message):
    done = subprocess.run([volumes.tools() / "gemcrypt-volume", *arguments.split()], cwd=tmp_path,
                          capture_output=True, text=True, check=False)
    assert done.returncode == 1 and message in done.stderr, done.stderr
