# SPDX-License-Identifier: GPL-2.0-only
"""The golden fscrypt directories keep opening, with the command and under a patched kernel."""

import hashlib
import io
import lzma
import tarfile

import pytest

from fscrypt.fscrypt import GEM
from fscrypt.fscrypt_tool import QUICKLY, unwrap
from lab import source_kernels, vm
from rescue.rescue_desk import INCOMPLETE
from rescue_files.workbench import KEYED
from shared import golden

LINK = "0" * 255


def take(bench, name):
    bench.put("image", lzma.decompress((golden.DIRECTORY / f"fscrypt/{name}.ext4.xz").read_bytes()))
    bench.put("key", hashlib.sha512(name.encode()).digest())


@pytest.mark.quick
@pytest.mark.parametrize("name", GEM.values())
def test_the_command_reads_them(bench, name):
    def holds(arguments, status=0, stdin=b""):
        output = bench.run(f"{arguments} -", status, stdin=stdin)
        with tarfile.open(fileobj=io.BytesIO(output)) as archive:
            return {each.name[2:]: each.linkname or archive.extractfile(each).read()
                    for each in archive if not each.isdir()}

    take(bench, name)
    for arguments, stdin in (*((f"{KEYED} {top}", b"") for top in ("same", "direct", "xts")),
                             ("image tool", b"golden"), ("--key-file - image tool", bytes(32))):
        assert holds(arguments, stdin=stdin) == {"data": golden.DATA, LINK: "data"}
    assert golden.DATA in holds(f"{KEYED} hctr2", INCOMPLETE).values()


@pytest.mark.parametrize("built_in", [False, pytest.param(True, marks=pytest.mark.slow)],
                         ids=["6.12", "newest"])
def test_the_kernel_reads_them(bench, tmp_path, built_in):
    script = ""
    for name, letter in zip(GEM.values(), "ab", strict=True):
        take(bench, name)
        (tmp_path / name).mkdir()
        bench.debugfs(f"rdump .fscrypt {tmp_path / name}")
        folder = tmp_path / name / ".fscrypt"
        [policy] = folder.glob("policies/*")
        [raw] = [data for path in folder.glob("protectors/*")
                 if b"zeros" in (data := path.read_bytes())]
        (tmp_path / name / "tool.key").write_bytes(
            unwrap(unwrap(bytes(32), raw), policy.read_bytes()))
        for file in "image", "key":
            (tmp_path / name / file).write_bytes((bench.path / file).read_bytes())
        script += f"""
            mount -o ro /dev/vd{letter} /mnt
            for key in /share/{name}/*key; do xfs_io -r -c add_enckey /mnt <$key; done
            cat /mnt/{{same,direct,hctr2,xts,tool}}/{LINK} >>/share/read
            umount /mnt"""
    options = {"modules": []} if built_in else QUICKLY
    vm.run(source_kernels.builtin() if built_in else source_kernels.debug(), script, share=tmp_path,
           disks=[tmp_path / name / "image" for name in GEM.values()], **options)
    assert (tmp_path / "read").read_bytes() == golden.DATA * 10
