# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-volume attach, which opens one line of the table."""

from lab.host import CHECKOUT
from lab.matrix import USER_MODE, run_on
from shared import volumes

SCRIPT = CHECKOUT / "selftests/boot/attach.sh"


def test_unlocking(tmp_path):
    volumes.token_plugin(tmp_path)
    run_on(USER_MODE, f"VOLUME={volumes.tools()}/gemcrypt-volume {SCRIPT}", share=tmp_path)
