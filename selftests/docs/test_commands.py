# SPDX-License-Identifier: GPL-2.0-only
"""What every command has: --help, --version and a man page."""

import re
import subprocess

import pytest

from lab.host import CHECKOUT, tool
from shared import volumes


@pytest.mark.quick
@pytest.mark.parametrize("page", sorted(CHECKOUT.glob("commands/*/gemcrypt-*.[18]")),
                         ids=lambda page: page.stem)
def test_help_version_and_man_page_agree(page):
    name = page.stem

    def output(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True)

    version = (CHECKOUT / "VERSION").read_text()
    assert output(volumes.tools() / name, "--version").stdout == f"{name} {version}"
    options = set(re.findall(r"--[a-z-]+", output(volumes.tools() / name, "--help").stdout))
    assert output(volumes.tools() / name, "-h").stdout.startswith(f"Usage: {name} ")
    manual = output(tool("man"), "--warnings", "--nh", "-E", "ascii", page)
    assert manual.stderr == ""
    assert len(options) >= 3
    assert options <= set(re.findall(r"--[a-z-]+", manual.stdout))
