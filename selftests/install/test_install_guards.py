# SPDX-License-Identifier: GPL-2.0-only
"""The guards against removal and against an initramfs without the module, on real volumes."""

from lab import cache, guest, kbuild, kernels, vm
from lab.host import run
from lab.matrix import USER_MODE, run_on
from shared import volumes


def guards(which):
    return (f"VOLUMES={volumes.made()} GEMCRYPT_QUERY={volumes.tools()}/gemcrypt-query "
            f"selftests/install/guards.sh {which}")


def test_tables_headers_and_stacks():
    result = run_on(USER_MODE, guards("any-kernel"))
    assert result.output.endswith("1..16\n"), result.output


def test_resume_btrfs_and_overlay():
    kernel = kernels.debian("6.12")
    file_systems = [next(kernel.image.parent.glob(f"lib/modules/*/kernel/fs/*/{name}.ko*"))
                    for name in ("btrfs", "overlay")]
    with cache.scratch() as work:
        halves = [guest.blank_disk(work / name, 16) for name in ("first", "second")]
        run(["mkfs.btrfs", "-q", "--mixed", *halves])
        result = vm.run(kernel, guards("debian-kernel"),
                        modules=kbuild.build(kernel).modules + file_systems, disks=halves)
    assert result.output.endswith("1..3\n"), result.output
