# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-volume reencrypt on image files.  test_power_cuts.py cuts it short at every write."""

import lzma
import os
import random
import re
import struct

import pytest

from lab import cryptsetup, host
from lab.host import tool
from library import libgemcrypt
from model import aead
from rescue.journal import Image
from shared import golden, luks
from shared.luks import metadata
from volume.folder import FORMAT, HEADER, places
from volume.inputs import KEY
from volume.terminal import converse

REENCRYPT = "gemcrypt-volume reencrypt -q --key-file key"
CHEAP = ["--pbkdf", "pbkdf2", "--pbkdf-force-iterations"]


def make(folder, mebibytes=2, name="kcxaes", size=4096, options=""):
    """Make a volume of random data, and return that."""
    os.truncate(folder.image, mebibytes << 20)
    folder.run(f"{FORMAT} --cipher {name} --sector-size {size} {options} image")
    data = random.Random(size).randbytes(len(read(folder, options.partition("--device")[0])))
    image, algorithm = bytearray(folder.image.read_bytes()), aead.ALGORITHMS[name]
    with libgemcrypt.key(name, KEY) as key:
        for number in range(len(data) // size):
            nonce = os.urandom(algorithm.nonce_size)
            sealed = libgemcrypt.result("seal_with_nonce", key,
                                        data[number * size:(number + 1) * size],
                                        struct.pack("<Q", number * size // 512) + nonce, nonce)
            sector, record = places(image, number)
            image[sector], image[record] = sealed[:size], sealed[size:] + nonce
    folder.image.write_bytes(image)
    return data


def read(folder, options="", status=0):
    key = "" if "key-file" in options else "--key-file key"
    return folder.run(f"gemcrypt-rescue {key} {options} image -", status).stdout


def stock(folder, *arguments):
    return host.run([tool("cryptsetup"), "-q", *arguments], folder.path)


def add_keyslot(folder, slot, passphrase, iterations=1000):
    (folder.path / passphrase).write_text(passphrase)
    stock(folder, "luksAddKey", *CHEAP, str(iterations), "-S", str(slot), "-d", "key", "image",
          passphrase)


def refuses(folder, command, status, says, **options):
    before = folder.image.read_bytes()
    assert re.search(says, folder.run(command, status, **options).stderr.decode())
    assert folder.image.read_bytes() == before


def under(fault):
    return [tool("strace"), "-f", "-o", "/dev/null", "-etrace=fsync", f"-einject={fault}"]


@pytest.mark.quick
@pytest.mark.parametrize(("name", "size"), [
    (name, 512 << index % 4) for index, name in enumerate(aead.ALGORITHMS)])
def test_the_model_opens_it_with_a_new_key(folder, name, size):
    data = make(folder, 2 if size > 1024 else 4, name=name, size=size)
    before = folder.image.read_bytes()
    assert b"Back up its header again" in folder.run(f"{REENCRYPT} image").stderr
    assert read(folder) == data

    after = folder.image.read_bytes()
    old, new = metadata(before), metadata(after)
    assert before[168:208] == after[168:208]  # the UUID
    assert all(old[part] == new[part] for part in ("segments", "tokens", "config"))
    stock(folder, "luksDump", "--dump-volume-key", "--volume-key-file=new", "-d", "key", "image")
    key, tag_size = (folder.path / "new").read_bytes(), aead.ALGORITHMS[name].tag_size
    assert len(key) == len(KEY) and key != KEY
    for number in (0, len(data) // size - 1):
        sector, record = (after[place] for place in places(after, number))
        aad = struct.pack("<Q", number * size // 512) + record[tag_size:]
        assert aead.unseal(name, key, record[tag_size:], aad, sector + record[:tag_size]
                           ) == data[number * size:][:size]


def test_the_old_key_decrypts_nothing_that_is_left(folder):
    """Past its end, this volume has the sectors of a resize that was given up."""
    data = make(folder, 60, options="--device-size 20M")
    image = bytearray(folder.image.read_bytes())
    stray = places(image, 9000)[1]
    image[stray] = os.urandom(72)
    image[places(image, 77)[0].start] ^= 1
    folder.image.write_bytes(image)
    (folder.path / "backup").write_bytes(image[:HEADER])

    done = folder.run(f"{REENCRYPT} image", 6)
    assert done.stdout == b"bytes 315392 to 319487: bad tag\n"
    assert read(folder, "--skip-unreadable", 4) == data[:315392] + bytes(4096) + data[319488:]
    read(folder, "--header backup", 3)

    # The old key is of no use without a nonce that it was used with.
    after = folder.image.read_bytes()
    nonces = {bytes(image[places(image, number)[1]][48:]) for number in (*range(5121), 9000)}
    assert len(nonces) == 5122
    assert not nonces & {after[places(after, number)[1]][48:] for number in range(10000)}
    journal = Image(after, HEADER).journal
    assert after[HEADER:journal.stop] == image[HEADER:journal.stop]  # as format left it
    area = metadata(after)["keyslots"]["0"]["area"]
    assert not (after[32768:int(area["offset"])]
                + after[int(area["offset"]) + int(area["size"]):HEADER]).strip(b"\0")
    assert b"old_key" not in after


def test_keyslots_and_tokens(folder):
    data = make(folder)
    add_keyslot(folder, 7, "seventh", 1234)
    stock(folder, "config", "--priority", "prefer", "-S", "7", "image")
    luks.edit(folder.image, "tokens.0", {"type": "systemd-tpm2", "keyslots": ["7"]})
    luks.edit(folder.image, "tokens.1", {"type": "other", "keyslots": ["0", "7"]})
    refuses(folder, f"{REENCRYPT} image", 2, "passphrase for keyslot 7; --key-slot")
    refuses(folder, f"{REENCRYPT} --new-keyfile seventh image", 1, "needs --key-slot")
    refuses(folder, f"{REENCRYPT} -S 3 image", 2, "no keyslot 3")

    (folder.path / "zeroth").write_text("zeroth")
    stock(folder, "luksChangeKey", *CHEAP, "1000", "-S", "0", "-d", "key", "image", "zeroth")
    before = metadata(folder.image.read_bytes())
    refuses(folder, "gemcrypt-volume reencrypt image", 1, "nothing was changed",
            input=b"zeroth\nseventh\nno\n")
    folder.run("gemcrypt-volume reencrypt image", input=b"zeroth\nseventh\nYES\n")
    after = metadata(folder.image.read_bytes())
    assert after["tokens"] == before["tokens"]
    assert {slot: (each["kdf"]["iterations"], each.get("priority"))
            for slot, each in after["keyslots"].items()} == {"0": (1000, None), "7": (1234, 2)}
    assert read(folder, "--key-file zeroth") == read(folder, "--key-file seventh") == data

    said = folder.run("gemcrypt-volume reencrypt -q -S 0 -d zeroth image").stdout.decode()
    assert re.fullmatch("Keyslot 7 will be removed.\nToken 0, .*systemd-cryptenroll "
                        "--tpm2-device=auto image\n", said)
    assert metadata(folder.image.read_bytes())["tokens"]["1"]["keyslots"] == ["0"]
    read(folder, "--key-file seventh", 3)

    said = folder.run("gemcrypt-volume reencrypt -q -d zeroth --new-keyfile key image").stdout
    assert said.startswith(b'Token 1, "other", will be removed')
    read(folder, "--key-file zeroth", 3)
    assert read(folder) == data


def test_an_argon2_keyslot_keeps_its_costs(folder):
    make(folder)
    stock(folder, "luksConvertKey", "--pbkdf=argon2id", "--pbkdf-memory=64", "--pbkdf-parallel=1",
          "--pbkdf-force-iterations=5", "-d", "key", "image")
    before = metadata(folder.image.read_bytes())["keyslots"]["0"]["kdf"]
    folder.run(f"{REENCRYPT} image")
    after = metadata(folder.image.read_bytes())["keyslots"]["0"]["kdf"]
    assert before.pop("salt") != after.pop("salt") and before == after


def test_a_new_passphrase_on_a_terminal(folder):
    data = make(folder)
    add_keyslot(folder, 1, "first")
    command = [str(folder.path / "gemcrypt-volume"), "reencrypt", "-S", "1", str(folder.image)]
    old = [("passphrase for keyslot 1", "wrong"), ("passphrase for keyslot 1", "first")]
    converse(command, [*old, ("a new passphrase", "secret"), ("Verify", "other")], 2)
    converse(command, [old[1], ("a new passphrase", ""), ("YES", "YES")], 0)
    screen = converse(command, [old[1], ("a new passphrase", "secret"), ("Verify", "secret"),
                                ("YES", "YES")], 0)
    assert re.search(r"100%.* left", screen)
    assert folder.run("gemcrypt-rescue image -", input=b"secret").stdout == data


def test_what_it_refuses(folder):
    make(folder)
    whole = folder.image.read_bytes()
    refuses(folder, "gemcrypt-volume reencrypt --volume-key-file key image", 1, "a passphrase")
    (folder.path / "backup").write_bytes(whole[:HEADER])
    (folder.path / "backup").chmod(0o666)
    refuses(folder, f"{REENCRYPT} --header backup image", 4, "is a backup")
    for at in (HEADER, HEADER + 8192 + 511):
        folder.image.write_bytes(whole[:at] + b"?" + whole[at + 1:])
        refuses(folder, f"{REENCRYPT} image", 6, "gemcrypt-volume repair")
    for field, value, status, says in (
            ("tokens.31.size", "4096", 6, "may not end where"),
            ("tokens.31.filled", "4096", 4, "format --resume"),
            ("tokens", {n: {"type": "x", "keyslots": []} for n in range(31)}, 1, "no room"),
            ("tokens.0", {"type": "x", "keyslots": [], "x": "x" * 11000}, 1, "room"),
            ("config.keyslots_size", "131072", 1, "room for a second copy")):
        folder.image.write_bytes(whole)
        luks.edit(folder.image, field, value)
        refuses(folder, f"{REENCRYPT} image", status, says)


def test_a_detached_header(folder):
    data = make(folder, options="--header header")
    folder.run(f"{REENCRYPT} --header header image")
    assert read(folder, "--header header") == data
    read(folder, "--header header --volume-key-file key", 3)


@pytest.mark.parametrize(("fault", "status", "says"), [
    ("fsync:signal=TERM:when=80", -15, "interrupted"), ("fsync:signal=KILL:when=80", -9, ""),
    ("fsync:error=EIO:when=80", 1, "a write failed")])
def test_a_half_done_volume(folder, fault, status, says):
    data = make(folder, 8, size=512)
    (folder.path / "backup").write_bytes(folder.image.read_bytes()[:HEADER])
    (folder.path / "backup").chmod(0o666)
    (folder.path / "new").write_text("new")
    command = f"{REENCRYPT} --new-keyfile new image"
    assert re.search(says, folder.run(command, status, under(fault)).stderr.decode())

    reached = int(re.match(rb"its reencryption has got to byte (\d+) of %d\n" % len(data),
                           folder.run("gemcrypt-volume inspect image", 6).stdout)[1])
    assert 0 < reached < len(data)
    assert read(folder, "--key-file new") == data
    with_backup = "gemcrypt-volume repair -q -d key --header backup image"
    refuses(folder, with_backup, 4, "from before it")

    # A repair that rewrites the superblock must go on keeping the backup out.
    with folder.image.open("r+b") as image:
        os.pwrite(image.fileno(), bytes(4096), HEADER)
    folder.run("gemcrypt-volume repair -q -d new image")
    refuses(folder, with_backup, 4, "from before it")

    refuses(folder, f"{FORMAT} --resume image", 4, "reencryption of image is unfinished")
    assert b"before a reencryption" in folder.run(
        "gemcrypt-rescue -d key --header backup --verify image", 4).stderr
    folder.run(command)
    assert read(folder, "--key-file new") == data


@pytest.mark.quick
def test_the_golden_half_done_volume(folder):
    whole = lzma.decompress((golden.DIRECTORY / "reencrypt/half_done.img.xz").read_bytes())
    (folder.path / "key").write_text("golden")
    folder.image.write_bytes(whole)
    assert read(folder) == golden.DATA
    luks.edit(folder.image, "tokens.0.old_key", "00")
    refuses(folder, f"{REENCRYPT} image", 1, "token with the old key is damaged")

    # One that needs repair can have it, and is then finished.
    folder.image.write_bytes(whole[:HEADER] + bytes(512) + whole[HEADER + 512:])
    refuses(folder, f"{REENCRYPT} image", 6, "gemcrypt-volume repair")
    folder.run("gemcrypt-volume repair -q -d key image")
    folder.run(f"{REENCRYPT} image")
    assert read(folder) == golden.DATA


def test_under_the_kernel(run):
    others = " ".join(str(cryptsetup.stock(each) / "cryptsetup") for each in cryptsetup.SUITES)
    run("user-mode", f"./reencrypt.sh {others} {cryptsetup.patched()}")
