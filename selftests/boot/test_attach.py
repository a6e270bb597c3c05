# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-volume attach, which opens one line of the table."""

from lab import uml, uml_source
from lab.host import CHECKOUT
from shared import volumes

SCRIPT = CHECKOUT / "selftests/boot/attach.sh"


def test_unlocking(tmp_path):
    volumes.token_plugin(tmp_path)
    uml.run(uml_source.kernel(kasan=False), f"VOLUME={volumes.tools()}/gemcrypt-volume {SCRIPT}",
            share=tmp_path)
