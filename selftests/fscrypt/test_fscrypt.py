# SPDX-License-Identifier: GPL-2.0-only
"""The fscrypt patches, in kernels built with them."""

import pickle
import re

import pytest

from fscrypt import fscrypt_image, fscrypt_tool
from fscrypt.fscrypt import BLOCK
from fscrypt.fscrypt_tool import QUICKLY
from lab import cache, docs, kernels, source_kernels, system, vm
from lab.guest import blank_disk
from lab.host import run
from shared import boot

PAGE = "Documentation/fscrypt.rst"
GUEST = "python3 -m fscrypt.fscrypt_guest"


def manual(device):
    """Return a script that follows the manual, and checks each step."""
    return f"""
        MNT=/tmp/manual KEY=/tmp/key
        mkdir $MNT; mkfs.ext4 -q -O encrypt {device}; mount {device} $MNT
        {docs.commands(PAGE, "Without the fscrypt tool")}
        test "$(xfs_io -c get_encpolicy $MNT/private | grep -c 'encryption mode: 113')" = 2
        echo secret >$MNT/private/file
        unset ID
        {docs.commands(PAGE, "Removing the key")}
        test ! -e $MNT/private/file
        umount $MNT; mount {device} $MNT
        {docs.commands(PAGE, "Adding it again")}
        test "$(<$MNT/private/file)" = secret
        umount $MNT
    """


def compare_with_model(share, kind):
    directories = pickle.loads((share / f"{kind}.record").read_bytes())
    assert any(directory.policy.uses_gem for directory in directories)
    fscrypt_image.check((share / f"{kind}.img").read_bytes(), directories)


def check_unavailable(kernel, share, error, **options):
    """GEM directories fail with this error, others work, and the file system is not changed."""
    disk = share / "ext4.img"
    before = disk.read_bytes()
    # Without gemcrypt, the kernel would run modprobe in vain for each name that it meets.
    script = "echo >/proc/sys/kernel/modprobe\n" * (error == "ENOPKG")
    vm.run(kernel, f"{script}{GUEST} unavailable /dev/vda {error}", disks=[disk], share=share,
           **options)
    after = disk.read_bytes()
    changed = {start // BLOCK for start in range(0, len(before), BLOCK)
               if before[start:start + BLOCK] != after[start:start + BLOCK]}
    # Any mount writes the superblock, through the journal.
    journal = run(["debugfs", "-R", "blocks <8>", disk]).splitlines()[-1].split()
    assert changed - set(map(int, journal)) == {0}


def test_linux_6_12_with_the_module(tmp_path):
    kernel = source_kernels.debug()
    disks = [blank_disk(tmp_path / f"{name}.img", size)
             for name, size in (("ext4", 32), ("f2fs", 128), ("manual", 16))]
    vm.run(kernel, f"{GUEST} exercise ext4=/dev/vda f2fs=/dev/vdb ubifs=ubi0:test\n"
           + manual("/dev/vdc"), disks=disks, share=tmp_path, timeout=3600, **QUICKLY)
    for kind in ("ext4", "f2fs", "ubifs"):
        compare_with_model(tmp_path, kind)
    check_unavailable(kernel, tmp_path, "ENOPKG", modules=[], **QUICKLY)
    check_unavailable(kernels.debian("6.12"), tmp_path, "EINVAL")


@pytest.mark.slow
def test_newest_linux_with_gemcrypt_built_in(tmp_path):
    kernel = source_kernels.builtin()
    disks = [blank_disk(tmp_path / "ext4.img", 32), blank_disk(tmp_path / "manual.img", 16)]
    vm.run(kernel, f"{GUEST} exercise ext4=/dev/vda\n" + manual("/dev/vdb"), modules=[],
           disks=disks, share=tmp_path)
    compare_with_model(tmp_path, "ext4")
    check_unavailable(kernel, tmp_path, "ENOPKG", modules=[],
                      cmdline="initcall_blacklist=gemcrypt_init")
    check_unavailable(kernels.debian("newest"), tmp_path, "EINVAL")


def test_debians_fscrypt_tool_and_pam_module():
    with cache.scratch() as work:
        root = boot.plain_disk(system.debian(), fscrypt_tool.recipe("/dev/vdb"), work / "root")
        data = fscrypt_tool.blank_file_system(work / "data")
        result = vm.run(source_kernels.debug(), fscrypt_tool.IN_THE_SYSTEM, disks=[root, data],
                        **QUICKLY)
        fscrypt_tool.check(result.output, data.read_bytes())
    # This is how gemcrypt-check knows such a policy.
    assert re.search(r"^policy of .*: 0a20([36].){32}12080820107118712002", result.output, re.M)
