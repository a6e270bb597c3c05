# SPDX-License-Identifier: GPL-2.0-only
"""Where the tests run gemcrypt-rescue-files, without privileges, and damage its images."""

import functools
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from fscrypt.fscrypt import MASTER_KEY
from lab.host import run
from rescue.rescue_desk import NOBODY
from shared import volumes

from . import archives, images
from .archives import Member

PROGRAM = "gemcrypt-rescue-files"
KEYED = "--master-key-file key image"


def original(name: str) -> Path:
    """Return the image "home", or that of a layout."""
    return (images.by_tool() if name == "home" else images.by_policy()) / f"{name}.img"


@functools.cache
def by_the_kernel(name: str) -> dict[str, Member]:
    return archives.read(original(name).with_suffix(".tar").read_bytes())


class Workbench:
    """A directory with the program, the master key as "key", and a copy of one image."""

    def __init__(self, path: Path) -> None:
        self.path, self.image, self.errors = path, path / "image", ""
        path.chmod(0o777)
        shutil.copy(volumes.tools() / PROGRAM, path)
        (path / PROGRAM).chmod(0o755)
        self.put("key", MASTER_KEY)

    def put(self, name: str, content: bytes) -> None:
        (self.path / name).write_bytes(content)
        (self.path / name).chmod(0o666)

    def take(self, name: str) -> None:
        self.put("image", original(name).read_bytes())

    def debugfs(self, *commands: str) -> str:
        """Run commands that may change the image, and return the last one's output."""
        (self.path / "commands").write_text("\n".join(commands) + "\n")
        output = run(["debugfs", "-w", "-f", "commands", "image"], self.path)
        return output.partition(f"debugfs: {commands[-1]}\n")[2]

    def inode(self, directory: str, size: int) -> str:
        """Return debugfs's name for the only entry of this size, whose own name it cannot read."""
        [number] = set(re.findall(rf"^ *(\d+) +\d+ \(\d+\) +\d+ +\d+ +{size} ",
                                  self.debugfs(f"ls -l {directory}"), re.M))
        return f"<{number}>"

    def offset(self, inode: str, block: int = 0) -> int:
        """Return where a block of a file lies in the image."""
        size = 1024 << self.image.read_bytes()[1024 + 24]
        return int(self.debugfs(f"bmap {inode} {block}")) * size

    def patch(self, offset: int, data: bytes) -> None:
        with self.image.open("r+b") as file:
            file.seek(offset)
            file.write(data)

    def replace(self, old: bytes, new: bytes) -> None:
        """Change every copy of a name: ext4 can leave a stale one when it splits a block."""
        image = self.image.read_bytes()
        assert old in image and len(new) == len(old)
        self.put("image", image.replace(old, new))

    def start(self, arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        settings: dict[str, Any] = {**pipes, **NOBODY, **options}
        return subprocess.Popen([f"./{PROGRAM}", *shlex.split(arguments)], cwd=self.path,
                                **settings)

    def run(self, arguments: str, status: int = 0, says: str = "", stdin: bytes = b"",
            **options: Any) -> bytes:
        """See that the image stays as it was, and return the standard output."""
        before = self.image.stat().st_mtime_ns
        with self.start(arguments, **options) as process:
            output, errors = process.communicate(stdin)
        self.errors = errors.decode()
        assert process.returncode == status, self.errors
        assert re.search(says, self.errors, re.DOTALL), self.errors
        assert self.image.stat().st_mtime_ns == before
        return output

    def rescue(self, arguments: str, status: int = 0, says: str = "",
               stdin: bytes = b"") -> dict[str, Member]:
        return archives.read(self.run(f"{arguments} -", status, says, stdin))

    def refuses(self, arguments: str, status: int, says: str, stdin: bytes = b"") -> None:
        self.run(f"{arguments} out", status, says, stdin)
        assert not list(self.path.glob("out*"))
