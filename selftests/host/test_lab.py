# SPDX-License-Identifier: GPL-2.0-only
"""The harness must notice failures, or no other test means anything."""

import subprocess

import pytest

from lab import cache, docs, tap
from lab.guest import Result
from lab.host import CHECKOUT, LabError, run
from runners import kselftests

pytestmark = pytest.mark.quick

DONE = "[ 9.1] lab: script exited with 0\n"


@pytest.mark.parametrize("result, complaint", [
    (Result("", "[ 1.0] WARNING: CPU: 0 PID: 1 at x.c:1\n" + DONE), "WARNING"),
    (Result("", DONE + "[ 9.2] BUG: KASAN: use-after-free\n"), "BUG"),
    (Result("", DONE, timed_out=True), "timed out"),
    (Result(DONE, ""), "before its script ended"),
    (Result("", DONE.replace("with 0", "with 4")), "exited with 4"),
])
def test_bad_runs_fail(result, complaint):
    with pytest.raises(LabError, match=complaint):
        result.check()


@pytest.mark.parametrize("text", [
    "", "ok 1 a", "1..2\nok 1 a", "ok 1 a\nnot ok 2 b\n1..2", "ok 1 a\nok 2 b # SKIP\n1..2",
    "1..1\nok 1 a\n1..0 # SKIP why", "1..1\nok 1 a\nBail out!"])
def test_bad_tap_fails(text):
    with pytest.raises(LabError):
        tap.parse(text).check()


def test_shell_library():
    done = subprocess.run(["bash", "-c", """
        . selftests/lib.sh
        early() { defer touch "$WORK/cleaned"; false; true; }
        check "fails early" early
        check "cleans up" test -e "$WORK/cleaned"
        check "skips" skip why
        check "wants a failure" refused . true
        check "wants the message" refused yes sh -c 'echo no; false'
        finish
    """], cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert tap.parse(done.stdout) == tap.Tap(
        ["cleans up"], ["fails early", "wants a failure", "wants the message"], ["skips"], 5)


def test_kselftests_can_compute_their_own_answers():
    run(["bash", "-c", '. selftests/lib.sh; require_expected; diff -r "$EXPECTED" "$1"', "bash",
         kselftests.answers()], CHECKOUT)


def test_a_failed_fixture_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "ROOT", tmp_path)
    monkeypatch.setattr(cache, "say", lambda message: None)

    def broken(out):
        (out / "half").touch()
        raise LabError

    with pytest.raises(LabError):
        cache.fixture("f", ["a"], broken)
    made = cache.fixture("f", ["a"], lambda out: (out / "whole").touch())
    assert [path.name for path in made.iterdir()] == ["whole"]
    assert cache.fixture("f", ["a"], broken) == made
    assert cache.fixture("f", ["b"], lambda out: None) != made


def test_code_blocks(tmp_path):
    page = tmp_path / "page.rst"
    page.write_text("One\n===\n\n.. code-block:: sh\n\n   a \\\n     b\n\nText.\n\n"
                    "Two\n---\n\n.. code-block:: c\n\n   no\n\n.. code-block:: sh\n\n   c\n")
    assert docs.blocks(page) == ["a \\\n  b\n", "c\n"]
    assert docs.commands(page, "Two") == "c\n"
    with pytest.raises(LabError):
        docs.commands(page, "Three")
