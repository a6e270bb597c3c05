# SPDX-License-Identifier: GPL-2.0-only
"""The formats are frozen.  The golden messages also go to the module in shared/kmod.py."""

import hashlib
import lzma

import pytest

from lab.matrix import USER_MODE, run_on
from model import aead, gem
from model.util import split
from shared import golden, kmod_vectors

INTERLEAVE = 512 * 1024  # the data that follows each of dm-integrity's runs of tags


@pytest.mark.quick
def test_every_algorithm_has_both():
    assert {message.name for message in golden.messages()} == set(kmod_vectors.NAMES)
    assert {volume.split("_")[0] for volume in golden.VOLUMES} == set(kmod_vectors.NAMES)


@pytest.mark.quick
def test_messages_agree_with_the_model():
    for m in golden.messages():
        assert kmod_vectors.seal(m.name, m.key, m.iv, m.aad, m.plain) == m.sealed, m.name


@pytest.mark.quick
@pytest.mark.parametrize("volume", golden.VOLUMES)
def test_volume_agrees_with_the_model(volume):
    name, bits, size = volume.split("_")[:3]
    key, size = hashlib.sha256(name.encode()).digest()[:int(bits) // 8], int(size)
    image = lzma.decompress((golden.DIRECTORY / f"{volume}.img.xz").read_bytes())
    iv_size, tag_size, _ = kmod_vectors.sizes(name)
    run = -(-(iv_size + tag_size) * (INTERLEAVE // size) // 4096) * 4096
    tags = split(image[-len(golden.DATA) - run:], iv_size + tag_size)

    opened = b""
    for index, sector in enumerate(split(image[-len(golden.DATA):], size)):
        number = index * size // 512
        if name in gem.NAMES:
            opened += gem.decrypt(name, key, number.to_bytes(iv_size, "little"), sector)
        else:
            tag, iv = tags[index][:tag_size], tags[index][tag_size:]
            opened += aead.unseal(name, key, iv, number.to_bytes(8, "little") + iv, sector + tag)
    assert opened == golden.DATA


@pytest.mark.parametrize(("series", "arch"), [
    (USER_MODE, "amd64"), pytest.param("5.10", "amd64", marks=pytest.mark.slow),
    pytest.param("6.12", "arm64", marks=pytest.mark.slow)])
def test_the_module_opens_every_volume(series, arch):
    result = run_on(series, """
        modprobe -q aesni_intel || true
        modprobe -a gemcrypt dm-crypt dm-integrity loop
        selftests/golden/open.sh
    """, arch=arch)
    assert sorted(result.tap.check().passed) == golden.VOLUMES
