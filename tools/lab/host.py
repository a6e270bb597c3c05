# SPDX-License-Identifier: GPL-2.0-only
"""The checkout, the declared packages, and commands run on the host."""

import os
import shlex
import shutil
import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

LAB = Path(__file__).resolve().parent
CHECKOUT = LAB.parents[1]
JOBS = f"-j{len(os.sched_getaffinity(0))}"

Command = Sequence[str | Path]


class LabError(Exception):
    """A fixture could not be built, or a guest failed."""


class Missing(LabError):
    """The host lacks a tool.  Tests skip on this, except in CI."""


def tool(name: str) -> str:
    """Return the path of a program, which may be in an sbin directory."""
    path = shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin")
    if not path:
        raise Missing(f"{name} is not installed: run 'make setup'")
    return path


def run(command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Run a command and return stdout and stderr together.  Raise LabError if it fails."""
    words = [tool(str(command[0])), *map(str, command[1:])]
    # A make that started us must not pass its flags and variables to the ones we start.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
    done = subprocess.run(words, cwd=cwd, env={**inherited, "LC_ALL": "C", **(env or {})},
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", check=False)
    if done.returncode:
        shown = textwrap.shorten(shlex.join(words), 300, placeholder=" ...")
        raise LabError(f"{shown} exited with {done.returncode}:\n{tail(done.stdout)}")
    return done.stdout


def tail(text: str, lines: int = 80) -> str:
    return "\n".join(text.splitlines()[-lines:])


def declared(place: str) -> list[str]:
    """Return the packages that packages/*.txt list as PLACE:NAME."""
    lines = (line.partition("#")[0].strip()
             for path in (LAB / "packages").glob("*.txt") for line in path.read_text().splitlines())
    return sorted({line.partition(":")[2] for line in lines if line.startswith(f"{place}:")})


def impls_here() -> list[str]:
    """Return the back ends that this CPU can run, by the kernel's account, narrowest first."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs: dict[str, set[str]] = {
        "generic": set(),
        "aesni_sse": {"aes", "pclmulqdq", "sse4_1"},
        "aesni": {"aes", "pclmulqdq", "avx"},
        "vaes_avx2": {"vaes", "vpclmulqdq", "avx2"},
        "vaes_avx512": {"vaes", "vpclmulqdq", "avx512bw", "avx512vl"},
        "ce": {"aes", "pmull"},
    }
    return [impl for impl, need in needs.items() if need <= flags]
