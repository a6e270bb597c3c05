# SPDX-License-Identifier: GPL-2.0-only
"""What every guest has in common, whatever emulates it: its files, and the verdict on its run."""

import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import roots, tap
from .host import CHECKOUT, LAB, Command, LabError, run, tail, tool
from .kernels import Kernel

TOKEN = re.compile(r"lab: script exited with (\d+)\s")
# A booted system's programs share the kernel's console. cryptsetup and tpm2-tss warn there.
TROUBLE = re.compile(
    r"\bBUG:|kernel BUG|(?<!cryptsetup: )WARNING:(?!esys)|\bOops\b|Kernel panic|Call [Tt]race:"
    r"|UBSAN:|Internal error:|general protection fault|blocked for more than|detected stall"
    r"|suspected memory leak")
# With randomized addresses, QEMU would translate the C library anew for every process.
CMDLINE = ("panic=-1 oops=panic printk.time=1 random.trust_cpu=on mitigations=off nokaslr "
           "norandmaps init_on_alloc=0")

RESTRICT = "/proc/sys/crypto/af_alg_restrict"
APPLETS = ("cp", "dmesg", "insmod", "ln", "mkdir", "mount", "sh", "sleep", "switch_root")
MAIN = """\
export PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root TERM=dumb DM_DISABLE_UDEV=1
export PYTHONPATH={checkout}/tools:{checkout}/selftests PYTHONDONTWRITEBYTECODE=1
ln -sfn {modules} /lib/modules
cd {checkout}
bash -Eeu -o pipefail /run/lab/script >>{output} 2>&1
echo "<2>lab: script exited with $?" >/dev/kmsg
sync
/run/lab/busybox {end} -f
"""
TRAP = """trap 'echo "line $LINENO: status $? from: $BASH_COMMAND" >&2' ERR; """


def with_af_alg(commands: str) -> str:
    """Return commands that run these with AF_ALG open, and then restore the kernel's default."""
    return f"""
        modprobe af_alg
        if [ -e {RESTRICT} ]; then default=$(<{RESTRICT}); echo 0 >{RESTRICT}; fi
        {commands}
        if [ -e {RESTRICT} ]; then echo $default >{RESTRICT}; fi
    """


def load_back_end(impl: str, module: str = "gemcrypt", options: str = "") -> str:
    """Return commands that load the module, and end the script if it fell back on another."""
    name = shlex.quote(impl)
    return (f"modprobe {module} impl={name} {options}\n"
            f"[ $(</sys/module/{module}/parameters/impl) = {name} ] || "
            f"{{ echo this CPU runs no back end called {name}; exit 1; }}\n")


@dataclass(frozen=True)
class Result:
    """What a guest printed, and how it ended."""

    output: str  # the script's stdout and stderr
    console: str  # the kernel's log
    killed: bool = False  # on request, at the text that it was to be killed on
    timed_out: bool = False

    @property
    def status(self) -> int | None:
        """Return the script's exit status, or None if it never ended."""
        token = TOKEN.search(self.console)
        return int(token[1]) if token else None

    @property
    def tap(self) -> tap.Tap:
        return tap.parse(self.output)

    def check(self, *, kill_expected: bool = False) -> "Result":
        """Raise LabError on any kernel warning, timeout, or end other than the one expected."""
        console = tail(self.console, 30)
        if trouble := TROUBLE.search(self.console):
            problem = f"the kernel reported '{trouble[0]}'"
            console = self.console[max(0, trouble.start() - 1000):trouble.end() + 8000]
        elif self.timed_out:
            problem = "the guest timed out"
        elif kill_expected:
            problem = "" if self.killed else "the guest ended before it could be killed"
        elif self.status is None:
            problem = "the guest stopped before its script ended"
        else:
            problem = f"the script exited with {self.status}" if self.status else ""
        if problem:
            raise LabError(f"{problem}\n--- kernel\n{console}\n"
                           f"--- script\n{tail(self.output, 150)}")
        return self


def module_tree(kernel: Kernel, modules: Sequence[Path], out: Path) -> Path:
    """Index the kernel's modules and ours as if installed.  Return the tree's lib/modules."""
    tree = out / "lib/modules" / kernel.release
    (tree / "updates").mkdir(parents=True)
    if kernel.modules:
        (tree / "kernel").symlink_to(kernel.modules / "kernel")
    for name in ("modules.order", "modules.builtin", "modules.builtin.modinfo"):
        index = (kernel.modules or kernel.build) / name
        (tree / name).write_bytes(index.read_bytes() if index.exists() else b"")
    for module in modules:
        shutil.copy(module, tree / "updates")
    run(["depmod", "-b", out, kernel.release])
    return tree.parent


def load_order(kernel: Kernel, modules: Path, names: Sequence[str]) -> list[Path]:
    """Return the files that modprobe would load for these names.  Unknown names are ignored."""
    plan = subprocess.run(
        [tool("modprobe"), "--show-depends", "--config=/dev/null", "--all", "--quiet",
         f"--dirname={modules.parents[1]}", f"--set-version={kernel.release}", *names],
        capture_output=True, text=True, check=False).stdout
    return list(dict.fromkeys(map(Path, re.findall(r"^insmod (.*\.ko)", plan, re.MULTILINE))))


def initramfs(kernel: Kernel, work: Path, *, modules: Path, drivers: Sequence[str],
              mounts: Sequence[str], script: str, output: str, end: str = "reboot") -> Path:
    """Pack init.sh, the drivers that it loads, the mounts that it makes and the script."""
    tree = work / "initramfs"
    for name in ("bin", "dev", "lab", "modules", "root"):
        (tree / name).mkdir(parents=True)
    shutil.copy(roots.guest_root(kernel.arch) / "busybox", tree / "bin")
    for name in APPLETS:
        (tree / "bin" / name).symlink_to("busybox")
    shutil.copy(LAB / "init.sh", tree / "init")
    (tree / "init").chmod(0o755)
    for number, path in enumerate(load_order(kernel, modules, drivers) if drivers else ()):
        shutil.copy(path, tree / f"modules/{number:02}-{path.name}")
    (tree / "mounts").write_text("\n".join(mounts) + "\n")
    (tree / "lab/script").write_text(TRAP + script + "\n")
    (tree / "lab/main").write_text(MAIN.format(
        checkout=shlex.quote(str(CHECKOUT)), modules=shlex.quote(str(modules)),
        output=shlex.quote(output), end=end))
    run(["sh", "-c", "find . | cpio --quiet -o -H newc -R 0:0 >../initramfs.cpio"], tree)
    return work / "initramfs.cpio"


def watch(emulator: Command, work: Path, *, timeout: float, kill_on: str | None = None,
          echo: bool = False, exits: bool = True) -> Result:
    """Run an emulator that writes work/console and work/output, until the guest is done.

    An emulator that never exits by itself is stopped at the script's end, or at a panic.
    """
    def read(name: str) -> str:
        path = work / name
        return path.read_text(errors="replace") if path.exists() else ""

    deadline = time.monotonic() + timeout
    killed = timed_out = ended = False
    shown = 0
    with (work / "emulator.log").open("w") as log, subprocess.Popen(
            [tool(str(emulator[0])), *emulator[1:]], cwd=work, stdin=subprocess.DEVNULL,
            stdout=log, stderr=log) as process:
        try:
            while not (killed or timed_out or ended):
                time.sleep(0.02 if kill_on else 0.2)
                ended = process.poll() is not None or not exits and bool(
                    re.search(f"{TOKEN.pattern}|Kernel panic", read("console")))
                output = read("output")
                if echo:
                    print(output[shown:], end="", flush=True)
                    shown = len(output)
                killed = not ended and kill_on is not None and kill_on in output
                timed_out = not ended and time.monotonic() > deadline
        finally:
            process.kill()
    if process.returncode > 0:
        raise LabError(f"{emulator[0]} failed:\n{tail(read('emulator.log'))}")
    return Result(read("output"), read("console"), killed, timed_out)


def blank_disk(path: Path, megabytes: int) -> Path:
    """Make a sparse disk image."""
    with path.open("wb") as file:
        file.truncate(megabytes << 20)
    return path
