# SPDX-License-Identifier: GPL-2.0-only
"""The authenticated volumes that stock cryptsetup opens, on each release of it and each kernel."""

import hashlib
import hmac
import lzma
import random
import shlex

import pytest

from lab import cryptsetup, docs
from lab.guest import blank_disk
from lab.matrix import USER_MODE, run_on
from model import aead, gem
from shared import golden, stress, volumes, writer
from shared.sealed_volume import SECTOR, Volume
from shared.seeds import SEED

HEADINGS = ("Formatting with nc1disk", "Without gemcrypt-volume",
            "Formatting with DaryaiNoor and HMAC", "Using the volume")
RANDOM = random.Random(0).randbytes(16 * SECTOR)
TAG_SIZE = 16
GOLDEN_HEADER = 512 * 1024


def nc1disk(key, iv, aad, plaintext):
    return aead.seal("nc1disk", key, iv, aad, plaintext)


def daryainoor_hmac(key, iv, aad, plaintext):
    ciphertext = gem.encrypt("daryainoor", key[:32], iv, plaintext)
    return ciphertext + hmac.digest(key[32:], aad + ciphertext, "sha256")[:TAG_SIZE]


# A model of each kind, and the bytes that the manual says are stored beside a sector.
KINDS = {"nc1disk": (nc1disk, 32), "hmac": (daryainoor_hmac, 48)}


def assert_holds(volume, kind, key, data, sectors):
    seal, record_size = KINDS[kind]
    assert volume.record_size == record_size
    for sector in sectors:
        tag, iv = bytes(volume.record(sector)[:TAG_SIZE]), bytes(volume.record(sector)[TAG_SIZE:])
        aad = (sector * SECTOR // 512).to_bytes(8, "little") + iv
        plaintext = data[sector * SECTOR:][:SECTOR]
        assert bytes(volume.data(sector)) + tag == seal(key, iv, aad, plaintext), kind


@pytest.mark.quick
@pytest.mark.parametrize(("kind", "digest"), [("nc1disk", "sha256"), ("hmac", "sha512")])
def test_golden_volume_agrees_with_the_model(kind, digest, tmp_path):
    image = lzma.decompress((golden.DIRECTORY / f"authenticated/{kind}.img.xz").read_bytes())
    (tmp_path / "image").write_bytes(image[GOLDEN_HEADER:])
    key = hashlib.new(digest, kind.encode()).digest()
    assert_holds(Volume(tmp_path / "image"), kind, key, golden.DATA, (0, 1))


def check_and_tamper(share, kind):
    volume = Volume(share / f"{kind}.img")
    assert_holds(volume, kind, (share / f"{kind}.key").read_bytes(), RANDOM, (0, 8, 15))
    assert len({bytes(volume.record(sector)[TAG_SIZE:]) for sector in range(16)}) == 16
    volume.tamper(TAG_SIZE)
    (share / f"{kind}.img").write_bytes(volume.image)


@pytest.mark.parametrize(("series", "release"), [
    pytest.param("6.1", "2.6", marks=pytest.mark.slow),
    pytest.param("6.12", "2.7", marks=pytest.mark.slow), (USER_MODE, "2.8")])
def test_volumes(series, release, tmp_path):
    print(f"seed {SEED}")
    docs.save("Documentation/authenticated.rst", HEADINGS, tmp_path / "manual")
    (tmp_path / "random").write_bytes(RANDOM)
    disks = [blank_disk(tmp_path / kind, 20) for kind in KINDS]
    start = f"export CRYPTSETUP={shlex.quote(str(cryptsetup.stock(release)))}/cryptsetup\n"

    def boot(script, **options):
        result = run_on(series, start + script, disks=disks, share=tmp_path, **options)
        result.tap.check()
        return result

    before = boot(f"""
        PATH=$PATH:{volumes.tools()} selftests/dm_crypt/authenticated-before.sh
        cd /tmp/mnt
        python3 -m shared.writer {SEED} {" ".join(KINDS)}""", kill_on=writer.READY)
    for kind in KINDS:
        check_and_tamper(tmp_path, kind)
    after = boot("selftests/dm_crypt/authenticated-after.sh; cat /share/sums")
    print(stress.survivors(before, after, len(KINDS), SEED), "synced files survived")
