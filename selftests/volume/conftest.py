# SPDX-License-Identifier: GPL-2.0-only
"""Run this folder's scripts in a guest, or the commands on an image file."""

import shlex
import tempfile
from pathlib import Path

import pytest

from lab import cryptsetup, docs
from lab.matrix import run_on
from shared import volumes
from volume.folder import Folder
from volume.inputs import DATA, KEY, PASSPHRASE

HEADINGS = {
    "volume": ("Making a volume", "Closing it", "Passphrases and the header"),
    "upkeep": ("Start small on a large disk", "Finish a format", "Grow a volume", "Find damage",
               "Erase the bad sectors", "A mirror that heals itself",
               "Repair a volume that does not open", "Undo a repair"),
    "automation": ("Prometheus",),
    "reencrypt": ("Change the key", "Move a mounted volume"),
}
# Each kernel has one release of libcryptsetup.  User-Mode Linux is the newest, and the quickest.
RELEASES = {"5.10": "2.6", "6.1": "2.6", "6.12": "2.7", "newest": "2.8", "user-mode": "2.7"}


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as name:
        yield Folder(Path(name))


@pytest.fixture
def run(tmp_path):
    """Return a function that runs scripts of selftests/volume/, with tmp_path as /share."""
    for name, content in {"key": KEY, "data": DATA, "passphrase": PASSPHRASE}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "manual").mkdir()
    for page, headings in HEADINGS.items():
        for heading in headings:
            (tmp_path / "manual" / heading).write_text(
                docs.commands(f"Documentation/{page}.rst", heading))

    def run(series, script):
        start = f"""
            export VOLUME={shlex.quote(str(volumes.tools() / "gemcrypt-volume"))}
            PATH={shlex.quote(str(cryptsetup.stock(RELEASES[series])))}:$PATH
            cd selftests/volume\n"""
        if series == "newest":
            start += 'modprobe af_alg; test "$(sysctl -n crypto.af_alg_restrict)" = 1\n'
        run_on(series, start + script, share=tmp_path).tap.check()

    return run
