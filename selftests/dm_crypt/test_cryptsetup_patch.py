# SPDX-License-Identifier: GPL-2.0-only
"""The patched cryptsetup, on kernels with their default settings."""

import random
import re
import shlex

import pytest

from lab import cryptsetup, docs
from lab.guest import blank_disk
from lab.host import CHECKOUT
from lab.matrix import USER_MODE, run_on
from model import aead, gem
from shared import volumes

SECTOR = 4096
KEY = bytes(range(32))
RANDOM = random.Random(0).randbytes(1 << 20)
# cryptsetup cannot spell "kc-xaes", and the patch leaves nc1disk as stock cryptsetup has it.
AEADS = [name for name in aead.ALGORITHMS if name not in ("kc-xaes", "nc1disk")]
HEADINGS = ("An authenticated volume", "Measuring speed")


@pytest.fixture(params=[pytest.param("6.12", marks=pytest.mark.slow), USER_MODE])
def boot(request, tmp_path):
    """Return a function that runs scripts of selftests/dm_crypt/, with tmp_path as /share."""
    (tmp_path / "key").write_bytes(KEY)
    (tmp_path / "random").write_bytes(RANDOM)
    docs.save("Documentation/cryptsetup.rst", HEADINGS, tmp_path / "manual")
    for heading in "Moving from XTS", "After a crash":
        commands = docs.commands("Documentation/dm-crypt.rst", heading)
        (tmp_path / "manual" / heading).write_text(commands)
    release = "2.6" if request.param == "6.12" else "2.8"
    start = f"""
        export CRYPTSETUP={shlex.quote(str(cryptsetup.patched()))}
        export STOCK={shlex.quote(str(cryptsetup.stock(release)))}/cryptsetup
        PATH=$PATH:{volumes.tools()}
        cd selftests/dm_crypt
    """
    if request.param != "6.12":
        start += 'modprobe af_alg; test "$(sysctl -n crypto.af_alg_restrict)" = 1\n'
    return lambda script, **options: run_on(request.param, start + script, share=tmp_path,
                                            **options)


@pytest.mark.quick
def test_the_table_has_every_algorithm():
    (patch,) = (CHECKOUT / "patches/cryptsetup").glob("*.patch")
    rows = re.findall(r'^\+\t\{ "(.*)", +(\d+), +(\d+) \},$', patch.read_text(), re.MULTILINE)
    assert sorted((name, int(iv), int(tag)) for name, iv, tag in rows) == sorted([
        *((name, gem.TWEAK_SIZE, 0) for name in gem.NAMES),
        *((name, aead.ALGORITHMS[name].nonce_size, aead.ALGORITHMS[name].tag_size)
          for name in AEADS)])


def test_volumes(boot, tmp_path):
    boot(f"./cryptsetup-aead.sh {' '.join(AEADS)}; ./cryptsetup-gem.sh").tap.check()

    for name in AEADS:
        # After dm-integrity's journal, all is zero but one block of tags and one of data.
        image = (tmp_path / f"{name}.img").read_bytes()
        blocks = (image[start:start + SECTOR] for start in range(0, len(image), SECTOR))
        *_, tags, data = (block for block in blocks if any(block))
        algorithm = aead.ALGORITHMS[name]
        size = algorithm.tag_size + algorithm.nonce_size
        entry = tags[size:2 * size]
        tag, nonce = entry[:algorithm.tag_size], entry[algorithm.tag_size:]
        aad = (SECTOR // 512).to_bytes(8, "little") + nonce
        assert data + tag == aead.seal(name, KEY, nonce, aad, RANDOM[:SECTOR]), name


@pytest.mark.slow
@pytest.mark.parametrize("boot", ["newest"], indirect=True)
def test_conversion_survives_power_cuts(boot, tmp_path):
    disks = [blank_disk(tmp_path / "disk", 12)]
    boot("./cryptsetup-crash.sh 1", disks=disks, kill_on="cut the power")
    boot("./cryptsetup-crash.sh 2", disks=disks, kill_on="cut the power")
    boot("./cryptsetup-crash.sh 3", disks=disks).tap.check()

    key, image, plaintext = ((tmp_path / name).read_bytes()
                             for name in ("gem.key", "gem.img", "plaintext"))
    assert len(image) == len(plaintext) > 0
    for start in range(0, len(image), 1 << 20):
        tweak = (start // 512).to_bytes(32, "little")
        assert image[start:start + SECTOR] == gem.encrypt("daryainoor", key, tweak,
                                                          plaintext[start:start + SECTOR])
