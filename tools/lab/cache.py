# SPDX-License-Identifier: GPL-2.0-only
"""Slow fixtures, built once outside the checkout and shared between processes."""

import fcntl
import hashlib
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(os.environ.get("GEMCRYPT_CACHE")
            or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gemcrypt"
            ).resolve()
UNUSED_SECONDS = 7 * 24 * 3600
HEARTBEAT_SECONDS = 60

progress_fd = 2  # conftest.py points this past pytest's capture


def say(message: str) -> None:
    os.write(progress_fd, f"lab: {message}\n".encode())


@contextmanager
def progress(what: str) -> Iterator[None]:
    """Announce a slow step, and keep saying that it is alive."""
    start = time.monotonic()
    finished = threading.Event()

    def heartbeat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            say(f"{what}: {time.monotonic() - start:.0f} s so far")

    say(f"{what} ...")
    threading.Thread(target=heartbeat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
    say(f"{what}: done in {time.monotonic() - start:.0f} s")


@contextmanager
def lock(name: str) -> Iterator[None]:
    (ROOT / "locks").mkdir(parents=True, exist_ok=True)
    with (ROOT / "locks" / name).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield a temporary directory on the cache's file system."""
    (ROOT / "tmp").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "tmp") as name:
        yield Path(name)


def digest(inputs: Iterable[str | bytes | Path]) -> str:
    """Hash strings and bytes by value, and paths by the names and contents of their files."""
    state = hashlib.sha256()
    for item in inputs:
        if isinstance(item, Path):
            files = sorted(item.rglob("*")) if item.is_dir() else [item]
            item = digest(part for file in files
                          if file.is_file() and "__pycache__" not in file.parts
                          for part in (str(file.relative_to(item.parent)), file.read_bytes()))
        state.update(hashlib.sha256(item.encode() if isinstance(item, str) else item).digest())
    return state.hexdigest()[:16]


def fixture(name: str, inputs: Iterable[str | bytes | Path], build: Callable[[Path], object],
            what: str | None = None) -> Path:
    """Return the directory that build() filled for these inputs, calling it only if need be.

    The directory is built in place, so it may hold its own absolute path.  To depend on
    another fixture, pass str() of its directory: a Path would be hashed file by file.
    """
    directory = ROOT / name / digest(inputs)
    stamp = directory.with_suffix(".done")
    with lock(f"{name}-{directory.name}"):
        if not (stamp.exists() and directory.is_dir()):
            stamp.unlink(missing_ok=True)
            _drop_unused(directory.parent)
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir(parents=True)
            with progress(what or f"making {name}"):
                build(directory)
        stamp.touch()
    return directory


def _drop_unused(versions: Path) -> None:
    for stamp in versions.glob("*.done"):
        if time.time() - stamp.stat().st_mtime > UNUSED_SECONDS:
            stamp.unlink(missing_ok=True)
            shutil.rmtree(stamp.with_suffix(""), ignore_errors=True)
