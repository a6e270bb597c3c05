# SPDX-License-Identifier: GPL-2.0-only
"""make test-slow skips what has passed on this commit, and nothing else."""

import subprocess
import sys

from lab.host import CHECKOUT, run

TESTS = """
import os, pathlib, pytest
pytestmark = pytest.mark.slow

@pytest.fixture
def untidy():
    yield
    assert False

def test_passes(): pass
def test_fails(): assert False
def test_skips(): pytest.skip()
def test_fails_afterwards(untidy): pass
def test_edits(): pathlib.Path("notes").write_text(os.environ["NOTES"])
"""


def test_resuming(tmp_path):
    (tmp_path / "selftests").mkdir()
    (tmp_path / "selftests/test_it.py").write_text(TESTS)
    (tmp_path / "notes").write_text("committed")
    run(["cp", "--parents", "Makefile", "VERSION", "pyproject.toml", ".gitignore",
         "selftests/conftest.py", tmp_path], CHECKOUT)
    (tmp_path / "tools").symlink_to(CHECKOUT / "tools")

    def commit():
        run(["sh", "-ec", "git init -q; git add -A; git -c user.name=test "
             "-c user.email=test@localhost commit -q --allow-empty -m test"], tmp_path)

    def skipped(notes="committed", workers=0):
        """Return how many tests were skipped, beside the one that skips itself."""
        done = subprocess.run(
            ["make", "test-slow", "SETUP=true", f"PYTHON={sys.executable}", f"WORKERS={workers}"],
            cwd=tmp_path, env={"PATH": "/usr/bin:/bin", "NOTES": notes}, capture_output=True,
            text=True, check=False)
        assert "1 failed" in done.stdout and "1 error" in done.stdout, done.stdout + done.stderr
        return int(done.stdout.rpartition(" skipped")[0].split()[-1]) - 1

    assert skipped() == 0, "there is no commit yet"
    commit()
    assert skipped("edited") == 0
    assert skipped("edited") == 0, "the tree has changed"
    run(["git", "checkout", "notes"], tmp_path)
    assert skipped(workers=1) == 1, "a test that ended on a changed tree does not count"
    assert skipped() == 2
    commit()
    assert skipped() == 0
