# SPDX-License-Identifier: GPL-2.0-only
"""Run the in-kernel test module, selftests/module/kmod, and judge what it logs."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lab import cache, kbuild, kernels, matrix, qemu_vaes, source_kernels, uml, uml_source, vm
from lab.guest import Result
from lab.host import LabError
from lab.kernels import Kernel

from . import golden, kmod_vectors

X86_IMPLS = ("generic", "aesni_sse", "aesni", "vaes_avx2")  # what QEMU can run
# A clock that counts instructions.  By the real one, a busy host leaves time only for the tick.
DEBUG_CLOCK = ("-icount", "shift=0,sleep=off")

# kmemleak reports an object once it is five seconds old, and unchanged between two scans.
FIND_LEAKS = """
mount -t debugfs debugfs /sys/kernel/debug
echo scan >/sys/kernel/debug/kmemleak
sleep 5
echo scan >/sys/kernel/debug/kmemleak
leaks=$(cat /sys/kernel/debug/kmemleak)
echo "# kmemleak found: ${leaks:-nothing}"
[ -z "$leaks" ]
"""

# A second emulated CPU slows a script that has no use for it.  Bochs has only one.
SECOND_CPU = "online=/sys/devices/system/cpu/cpu1/online; [ ! -e $online ] || echo {} >$online"

# What a kernel may say at any moment, when its emulated CPU stalls.
NOISE = re.compile(r"(clocksource|hrtimer|sched|sched_clock|tsc|random|NOHZ[\w -]*):|TSC found")


def modules(kernel: Kernel) -> list[Path]:
    test = kbuild.build(kernel, "selftests/module/kmod")
    if test.warnings:
        raise LabError("\n".join(test.warnings))
    return kbuild.build(kernel).modules + test.modules


@contextmanager
def _share(seed: int, density: int) -> Iterator[Path]:
    with cache.scratch() as share:
        vectors = kmod_vectors.generate(seed, density) + golden.messages()
        (share / "vectors").write_bytes(kmod_vectors.pack(vectors))
        yield share


def _script(cases: Mapping[str, int], seed: int) -> str:
    return "modprobe -aq aes_generic aesni_intel aes_ce_cipher || true\n" + "".join(
        f"selftests/module/kmod/run.sh {impl} vectors=/share/vectors seed={seed} cases={count} "
        f"shared={8 + count // 500}\n" for impl, count in cases.items())


def _check(result: Result, cases: Mapping[str, int], *, skips: bool = False) -> Result:
    passed = result.tap.check(skips=skips).passed
    for name in kmod_vectors.NAMES:
        if passed.count(f"{name}(aes): vectors") != len(cases):
            raise LabError(f"{name} did not run on every back end:\n{result.output}")
    counts = re.findall(r"^# (\d+) random cases", result.output, re.MULTILINE)
    if list(map(int, counts)) != list(cases.values()):
        raise LabError(f"too few random cases ran:\n{result.output}")
    # Each test of the tag's bits is hundreds of forgeries, and none may reach the log.
    for during in re.findall(r"^ok .*\n((?:#.*\n)*)ok .*: every bit of the tag$", result.output,
                             re.MULTILINE):
        for line in re.findall(r"^# kernel: (.*)", during, re.MULTILINE):
            if not NOISE.match(line):
                raise LabError(f"a forgery was logged: {line}")
    return result


def short_run(row: matrix.Row, seed: int, first: str, files: Path) -> Result:
    """Run every test, with few random cases, on a stock kernel.

    Boots are slow, so the caller's script runs first, with its files in /share.  It must leave
    gemcrypt unloaded, and the caller judges any skips.
    """
    cases = {row.impl: 200 if row.emulator == "bochs" else 1000}
    with _share(seed, 2) as share:
        shutil.copytree(files, share, dirs_exist_ok=True)
        script = [SECOND_CPU.format(0), first, SECOND_CPU.format(1), _script(cases, seed)]
        result = row.run("\n".join(script), modules=modules(row.kernel), share=share, cpus=2)
    return _check(result, cases, skips=True)


def long_run(cases: Mapping[str, int], seed: int, *, debug: bool = True) -> Result:
    """Run every test, with so many random cases for each x86 back end, in one boot.

    The kernel is the one with KASAN, UBSAN, lockdep and kmemleak, or else Debian's.
    """
    kernel = source_kernels.debug() if debug else kernels.debian()
    total = sum(cases.values())
    with _share(seed, min(4 + total // 3000, 40)) as share:
        result = vm.run(kernel, _script(cases, seed) + (FIND_LEAKS if debug else ""),
                        modules=modules(kernel), share=share, cpus=2, memory=384,
                        qemu=[*qemu_vaes.command(), *(DEBUG_CLOCK if debug else ())],
                        cpu=qemu_vaes.CPU, cmdline="kmemleak=on" * debug,
                        timeout=3600 + total / 10)
    return _check(result, cases)


def native_run(cases: Mapping[str, int], seed: int, first: str = "",
               files: Path | None = None) -> Result:
    """The same on this CPU's own instructions, in User-Mode Linux with KASAN.

    first and files are as for short_run().
    """
    kernel = uml_source.kernel(kasan=True)
    total = sum(cases.values())
    with _share(seed, min(2 + total // 30_000, 40)) as share:
        if files:
            shutil.copytree(files, share, dirs_exist_ok=True)
        result = uml.run(kernel, f"{first}\n{_script(cases, seed)}", modules=modules(kernel),
                         share=share, timeout=3600 + total / 500)
    return _check(result, cases)
