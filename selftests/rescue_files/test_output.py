# SPDX-License-Identifier: GPL-2.0-only
"""ARCHIVE is whole or absent, and nothing else is ever overwritten."""

import os
import resource
import signal

import pytest

from rescue.rescue_desk import FAILED
from rescue_files.guest import MIB, RICH
from rescue_files.workbench import KEYED

SAVE = f"{KEYED} {RICH}"


@pytest.fixture(autouse=True)
def image(bench):
    bench.take("4k")


def held_up(bench):
    """Start a run that has opened its output, and waits for the key of a file that it has met."""
    bench.debugfs(f"ln {bench.inode(f'/{RICH}', 9000)} /plain/moved")
    process = bench.start("--master-key-file - image plain out")
    while not (bench.path / "out.partial").exists():
        assert process.poll() is None
        os.sched_yield()
    return process


def test_a_file_is_private_and_the_same_as_the_stream(bench):
    bench.run(f"{SAVE} out", umask=0)
    assert (bench.path / "out").read_bytes() == bench.run(f"{SAVE} -")
    assert [(path.name, path.stat().st_mode) for path in bench.path.glob("out*")] == [
        ("out", 0o100600)]
    (bench.path / "drop").mkdir()
    (bench.path / "drop").chmod(0o333)
    bench.run(f"{SAVE} drop/out")
    (bench.path / "drop").chmod(0o700)
    assert os.listdir(bench.path / "drop") == ["out"]


def test_nothing_is_overwritten(bench):
    (bench.path / "dangling").symlink_to("absent")
    for name in "image", "key", "dangling", ".", "/dev/null":
        bench.run(f"{SAVE} {name}", FAILED, "exists; choose another name")
    for name in "absent/out", "key/out":
        bench.run(f"{SAVE} {name}", FAILED, "cannot create")
    for name in "image", "key":
        with (bench.path / name).open("r+b") as file:
            bench.run(f"{SAVE} -", FAILED, f"would damage {name}", stdout=file)
    with (bench.path / "key").open("r+b") as file:
        bench.run("--master-key-file - image / -", FAILED, "would damage the file on standard",
                  stdout=file, preexec_fn=lambda: os.dup2(1, 0))


def test_a_full_output(bench):
    bench.run(f"{SAVE} out", FAILED, "cannot write to out.partial: File too large",
              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB)))
    assert [path.name for path in bench.path.glob("out*")] == ["out.partial"]
    with open("/dev/full", "wb") as full:
        bench.run(f"{SAVE} -", FAILED, "No space left", stdout=full)
        bench.run("--list image", FAILED, "cannot write to standard output", stdout=full)


def test_a_pipe_that_is_closed_or_does_not_block(bench):
    with bench.start(f"{SAVE} -") as process:
        process.stdout.close()
        assert b"Broken pipe" in process.stderr.read()
    assert process.returncode == FAILED
    assert bench.run(f"{SAVE} -", preexec_fn=lambda: os.set_blocking(1, False)) == bench.run(
        f"{SAVE} -")


def test_a_kill_leaves_nothing_that_looks_finished(bench):
    with held_up(bench) as process:
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (bench.path / "out").exists()
    bench.run(f"{SAVE} out", FAILED, "out.partial is another run's")
    (bench.path / "out.partial").unlink()
    bench.run(f"{SAVE} out")


def test_a_second_copy(bench):
    with held_up(bench) as first:
        bench.run(f"{SAVE} out", FAILED, "out.partial is another run's")
        bench.run(f"{SAVE} other")
        first.communicate((bench.path / "key").read_bytes())
    assert first.returncode == 0
    assert (bench.path / "out").read_bytes() == bench.run(f"{KEYED} plain -")


def test_a_file_that_takes_the_name_meanwhile(bench):
    with held_up(bench) as process:
        bench.put("out", b"precious")
        errors = process.communicate((bench.path / "key").read_bytes())[1]
    assert process.returncode == FAILED and b"stays in out.partial" in errors
    assert (bench.path / "out").read_bytes() == b"precious"
