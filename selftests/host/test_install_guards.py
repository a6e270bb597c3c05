# SPDX-License-Identifier: GPL-2.0-only
"""The guards against removal and against an initramfs without the module, on real volumes."""

from lab import cache, guest, kernels, vm
from lab.host import run
from runners import volumes


def test_guards():
    with cache.scratch() as work:
        halves = [guest.blank_disk(work / name, 16) for name in ("first", "second")]
        run(["mkfs.btrfs", "-q", "--mixed", *halves])
        result = vm.run(kernels.debian("6.12"),
                        f"VOLUMES={volumes.made()} selftests/install/guards.sh", disks=halves)
    assert result.output.endswith("1..15\n"), result.output
