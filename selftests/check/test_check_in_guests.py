# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-check, where a real kernel decides whether it is right."""

import shutil

from lab import kernels, roots, vm
from lab.host import CHECKOUT, run
from lab.matrix import USER_MODE, run_on
from shared import check, volumes


def script(which):
    return f"""
        # libcryptsetup cannot read from 9p.
        mkdir /tmp/volumes
        (cd {volumes.made()}; cp da* de* key pas* /tmp/volumes)
        PATH=$PATH:/share:{volumes.tools()} VOLUMES=/tmp/volumes \\
            selftests/check/check-running.sh {which}"""


def test_back_end_and_volumes():
    run_on(USER_MODE, script("any-kernel")).tap.check()


def test_modules_af_alg_and_swap(tmp_path):
    run(["cc", "-o", tmp_path / "kcapi-example", CHECKOUT / "commands/examples/kcapi-example.c",
         "-lkcapi"])
    (tmp_path / "lines").write_text("".join(
        f"{module or '-'} {line}\n" for line, module in check.MODPROBE_LINES.items()))
    kernel, lib = kernels.debian("newest"), roots.trixie() / "usr/lib/x86_64-linux-gnu"
    shutil.copy(kernel.build / ".config", tmp_path / "config")
    (tmp_path / "kmod").mkdir()
    (tmp_path / "kmod/modprobe").write_text(
        f'#!/bin/sh\nexec {lib}/ld-linux-x86-64.so.2 --library-path {lib} --argv0 modprobe '
        f'{lib}/../../bin/kmod "$@"\n')
    (tmp_path / "kmod/modprobe").chmod(0o755)
    vm.run(kernel, script("debian-kernel"), share=tmp_path).tap.check()
