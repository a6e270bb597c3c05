# SPDX-License-Identifier: GPL-2.0-only
"""Growing, scrubbing and repairing a volume."""

import subprocess

import pytest

from shared import volumes


def on(series, slow):
    return pytest.mark.parametrize(
        "series", [series, pytest.param(slow, marks=pytest.mark.slow)])


@on("user-mode", "5.10")
def test_growing(run, tmp_path, series):
    run(series, "./growing.sh")

    # People keep that rescue on a stick.  It knows no record, so it reads on to the device's end.
    for name in ("new", "part-4096", "part-512", "grown-4096", "grown-512"):
        done = subprocess.run(
            [volumes.released_rescue(), "--key-file", "passphrase", f"{name}.img", "-"],
            cwd=tmp_path, capture_output=True, check=False)
        assert done.stdout == (tmp_path / f"{name}.plaintext").read_bytes(), name
        assert done.returncode == name.startswith("part"), done.stderr


@on("user-mode", "5.10")
def test_mending(run, series):
    run(series, "./mending.sh")


@on("user-mode", "5.10")
def test_bad_disks(run, series):
    run(series, "./bad-disks.sh")


@on("user-mode", "5.10")
def test_bad_journals(run, series):
    run(series, "./bad-journals.sh")


@on("user-mode", "5.10")
def test_stale_headers(run, series):
    run(series, "./stale-headers.sh")
