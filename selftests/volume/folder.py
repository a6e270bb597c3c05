# SPDX-License-Identifier: GPL-2.0-only
"""A folder in which an ordinary user runs the commands on an image file."""

import shutil
import struct
import subprocess

from rescue.journal import Image
from rescue.rescue_desk import NOBODY
from shared import volumes
from volume.inputs import KEY

HEADER = 1 << 20
FORMAT = ("gemcrypt-volume format -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --offset 2048 "
          "--key-file key --volume-key-file key")


class Folder:
    def __init__(self, path):
        self.path, self.image = path, path / "image"
        for name in ("gemcrypt-volume", "gemcrypt-rescue"):
            shutil.copy(volumes.tools() / name, path)
        (path / "key").write_bytes(KEY)
        self.image.touch()
        for file in (path, *path.iterdir()):
            file.chmod(0o777)

    def run(self, command, status=0, prefix=(), **options):
        done = subprocess.run([*prefix, *f"./{command}".split()], cwd=self.path, check=False,
                              **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
                              **NOBODY)
        assert done.returncode == status, done.stderr
        return done


def places(image, number, offset=HEADER):
    """Return the slices of an image that hold a sector, and its record."""
    record_size, log2 = struct.unpack_from("<10xH16xB", image, offset)
    size, per_run = 512 << log2, 32768 >> log2
    records = -(-per_run * record_size // 4096) * 4096
    start = (Image(image[:offset + 4096], offset).journal.stop
             + number // per_run * (records + (16 << 20)))
    data, record = start + records + number % per_run * size, start + number % per_run * record_size
    return slice(data, data + size), slice(record, record + record_size)
