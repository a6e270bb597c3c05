# SPDX-License-Identifier: GPL-2.0-only
"""What holds for every test: its place in the run, when it is skipped, and its progress."""

import os

import pytest

from lab import cache
from lab.host import LabError, Missing, run

# The folders with long tests go first, so that no worker is left alone with one at the end.
LONGEST_FIRST = ("install", "check", "boot", "fscrypt", "module", "volume", "stress", "dm_crypt",
                 "lab_tests", "docs")

# Where pytest sees CI, it diffs unequal values in full, which takes hours for a sector.
if os.environ.pop("CI", None) == "true":
    os.environ["GEMCRYPT_CI"] = "true"


def pytest_configure(config):
    # Capture is suspended here, so this is the real stderr.
    cache.progress_fd = os.dup(2)
    # "make test-slow" sets this, to skip the tests that have passed on this commit.
    config.first_commit = "GEMCRYPT_RESUME" in os.environ and clean_commit(config.rootpath)


def pytest_collection_modifyitems(items):
    places = {folder: place for place, folder in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


def clean_commit(tree):
    """Return the commit that is checked out, or None if the tree differs from it or has none."""
    try:
        if not run(["git", "status", "--porcelain", "--untracked-files=normal"], tree):
            return run(["git", "rev-parse", "HEAD"], tree).strip()
    except LabError:
        pass
    return None


def record(item):
    """Return the file that says that a test has passed, or None if passes are not being kept."""
    tree, commit = item.config.rootpath, item.config.first_commit
    if not commit or clean_commit(tree) != commit:
        return None
    return tree / "build/passed" / commit / cache.digest([str(item.path), item.name])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if (path := record(item)) and path.exists():
        pytest.skip("it has passed on this commit")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(Missing) and "GEMCRYPT_CI" not in os.environ:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], str(call.excinfo.value))
    item.all_passed = getattr(item, "all_passed", True) and report.passed
    if call.when == "teardown" and item.all_passed and (path := record(item)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{item.nodeid}\n")
