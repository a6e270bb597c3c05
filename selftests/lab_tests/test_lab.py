# SPDX-License-Identifier: GPL-2.0-only
"""The harness must notice failures, or no other test means anything."""

import fcntl
import re
import shutil
import subprocess

import pytest

from lab import apt, cache, docs, kernels, source_kernels, tap, vm
from lab.guest import Result, blank_disk
from lab.host import CHECKOUT, LabError, run
from shared import kselftests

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


def test_a_warning_from_cryptsetup_is_not_the_kernels():
    assert Result("", "cryptsetup: WARNING: target 'x' not found\n" + DONE).check().status == 0


@pytest.mark.parametrize("text", [
    "", "ok 1 a", "1..2\nok 1 a", "ok 1 a\nnot ok 2 b\n1..2", "ok 1 a\nok 2 b # SKIP\n1..2",
    "1..1\nok 1 a\n1..0 # SKIP why", "1..1\nok 1 a\nBail out!"])
def test_bad_tap_fails(text):
    with pytest.raises(LabError):
        tap.parse(text).check()


def test_python_tests_report(capsys):
    def skips():
        raise tap.Skip("why")

    assert tap.report({"passes": int, "fails": CHECKOUT.read_text, "skips": skips}) == 1
    assert tap.parse(capsys.readouterr().out) == tap.Tap(["passes"], ["fails"], ["skips"], 3)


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


@pytest.mark.parametrize("snapshot", [True, False])
def test_qemu_shares_only_a_snapshot_with_user_mode_linux(tmp_path, snapshot):
    image = blank_disk(tmp_path / "a,b.img", 1)
    with image.open() as file:
        fcntl.lockf(file, fcntl.LOCK_SH)
        done = subprocess.run(
            ["qemu-system-x86_64", "-machine", "none", "-accel", "tcg", "-nodefaults", "-display",
             "none", "-monitor", "stdio", "-drive",
             f"{vm.drive(image, snapshot=snapshot)},if=none"],
            input="quit\n", capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == snapshot, done.stderr
    assert ("lock" in done.stderr) != snapshot


def test_code_blocks(tmp_path):
    page = tmp_path / "page.rst"
    page.write_text("One\n===\n\n.. code-block:: sh\n\n   a \\\n     b\n\nText.\n\n"
                    "Two\n---\n\n.. code-block:: c\n\n   no\n\n.. code-block:: sh\n\n   c\n")
    assert docs.blocks(page) == ["a \\\n  b\n", "c\n"]
    assert docs.commands(page, "Two") == "c\n"
    with pytest.raises(LabError):
        docs.commands(page, "Three")


def test_a_file_that_debian_moved_is_named(tmp_path, monkeypatch):
    (tmp_path / "Makefile").write_text("VERSION = 7\nPATCHLEVEL = 4\n")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/xts.S").touch()
    monkeypatch.setattr(kernels, "source", lambda series: tmp_path)
    assert kernels.files("newest", ["lib/xts.S"], "LIST") == [tmp_path / "lib/xts.S"]
    with pytest.raises(LabError, match=r"7.4 has moved or dropped arch/xts.S \(now lib/xts.S\), "
                                       r"ctr.S \(now under no such name\). Update LIST"):
        kernels.files("newest", ["arch/xts.S", "ctr.S"], "LIST")


def test_a_rejected_patch_is_named(tmp_path):
    with pytest.raises(LabError, match="Linux 7.4 rejects linux-7.3/0001-.*needs rebasing"):
        source_kernels.apply_patches(source_kernels.PATCHES["newest"], tmp_path, "7.4")


def test_a_host_that_is_not_debian_uses_debians_archives(monkeypatch):
    monkeypatch.setattr(apt, "run", lambda command: "")
    monkeypatch.delenv("GEMCRYPT_DEBIAN_MIRROR", raising=False)
    assert apt.mirror.__wrapped__() == apt.ARCHIVES["Debian"]
    monkeypatch.setenv("GEMCRYPT_DEBIAN_MIRROR", "file:///srv/debian")
    assert apt.mirror.__wrapped__() == "file:///srv/debian"


@pytest.mark.parametrize(("wanted", "installs"), [
    ("present old-name", None), ("present new gone", "new"), ("gone obsolete", None)])
def test_setup_installs_what_is_missing_and_available(tmp_path, wanted, installs):
    programs = {
        "id": "echo 0",
        "dpkg-query": "echo 'installed present old-name (= 1), other'; echo 'config-files new'",
        "apt-get": """case "$*" in
            --simulate*) case "$*" in *gone*) echo 'E: Unable to locate package gone' ;; esac
                case "$*" in *obsolete*)
                    echo "E: Package 'obsolete' has no installation candidate" ;; esac ;;
            *install*) echo "RAN $*" ;; esac""",
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "packages").mkdir()
    (tmp_path / "packages/a.txt").write_text("# a list\nguest:x\n" + wanted.replace(" ", "\n"))
    output = run([shutil.copy(CHECKOUT / "tools/lab/setup.sh", tmp_path), "a"],
                 env={"PATH": f"{tmp_path}:/usr/bin"})
    assert re.findall(r"^RAN .*recommends (.*)", output, re.M) == ([installs] if installs else [])
    assert ("will not run: gone" in output) == ("gone" in wanted)
