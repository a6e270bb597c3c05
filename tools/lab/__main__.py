# SPDX-License-Identifier: GPL-2.0-only
"""The lab's command line."""

import argparse
import shlex
import sys
from pathlib import Path

from . import guest, kbuild, kernels, vm
from .host import LabError


def source(args: argparse.Namespace) -> None:
    """Print the path of Debian's kernel source."""
    print(kernels.source(args.series))


def headers(args: argparse.Namespace) -> None:
    """Print the path of a kernel's headers, for KDIR=."""
    print(kernels.debian(args.kernel, args.arch).build)


def build(args: argparse.Namespace) -> None:
    """Build gemcrypt.ko for a kernel and print its path.  Warnings fail."""
    built = kbuild.build(kernels.debian(args.kernel, args.arch))
    print(*built.modules)
    if built.warnings:
        raise LabError("\n".join(built.warnings))


def run(args: argparse.Namespace) -> None:
    """Run a command in a guest with the module loaded.  A single word is taken as a script."""
    script = args.command[0] if len(args.command) == 1 else shlex.join(args.command)
    load = guest.load_back_end(args.impl) if args.impl else "modprobe gemcrypt\n"
    result = vm.run(kernels.debian(args.kernel, args.arch), load + script, cpu=args.cpu,
                    cpus=args.cpus, disks=args.disk, share=args.share, timeout=args.timeout,
                    echo=True, check=False)
    result.check()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m lab")
    subparsers = parser.add_subparsers(required=True)
    commands = {}
    for action in (source, headers, build, run):
        command = commands[action] = subparsers.add_parser(action.__name__, help=action.__doc__)
        command.set_defaults(action=action)
        if action is not source:
            command.add_argument("--kernel", choices=kernels.SERIES, default="6.12")
            command.add_argument("--arch", choices=vm.MACHINES, default="amd64")
    commands[source].add_argument("series", choices=kernels.SERIES)
    commands[run].add_argument("--impl", help="the back end to force")
    commands[run].add_argument("--cpu", help="a QEMU CPU model")
    commands[run].add_argument("--cpus", type=int, default=1)
    commands[run].add_argument("--disk", type=Path, action="append", default=[],
                               help="a raw image; the first is /dev/vda")
    commands[run].add_argument("--share", type=Path, help="a directory to mount at /share")
    commands[run].add_argument("--timeout", type=float, default=900, metavar="SECONDS")
    commands[run].add_argument("command", nargs="+")
    args = parser.parse_args()
    try:
        args.action(args)
    except LabError as error:
        sys.exit(f"lab: {error}")


main()
