# SPDX-License-Identifier: GPL-2.0-only

import tempfile
from pathlib import Path

import pytest

from rescue_files.workbench import Workbench


@pytest.fixture
def bench():
    with tempfile.TemporaryDirectory() as name:
        yield Workbench(Path(name))
