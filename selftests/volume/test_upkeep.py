# SPDX-License-Identifier: GPL-2.0-only
"""Growing, scrubbing and repairing a volume."""

import subprocess

import pytest

from shared import volumes

SERIES = ["user-mode", pytest.param("5.10", marks=pytest.mark.slow)]


@pytest.mark.parametrize("series", SERIES)
def test_growing(run, tmp_path, series):
    run(series, "./growing.sh")
    for name in ("new", "part-4096", "part-512", "grown-4096", "grown-512"):
        done = subprocess.run(
            [volumes.tools() / "gemcrypt-rescue", "--key-file", "passphrase", f"{name}.img", "-"],
            cwd=tmp_path, capture_output=True, check=False)
        assert done.stdout == (tmp_path / f"{name}.plaintext").read_bytes(), name
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("series", SERIES)
@pytest.mark.parametrize("script",
                         ["scrub-and-repair", "bad-disks", "bad-journals", "stale-headers"])
def test_damage(run, series, script):
    run(series, f"./{script}.sh")
