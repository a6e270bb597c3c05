# SPDX-License-Identifier: GPL-2.0-only
"""The commands for users, where they need a kernel of their own."""

from lab import docs, kbuild, kernels, vm
from shared import volumes

RECOVERY = ["Back up the header", "Read a volume without the module", "Finish an interrupted copy",
            "An authenticated volume", "A damaged header or disk", "Part of a volume",
            "A volume with no header", "Move back to XTS by copying", "Move back to XTS in place"]


def selftest(series, name, share, **options):
    kernel = kernels.debian(series)
    vm.run(kernel, f"""
        export MODULE={kbuild.build(kernel).modules[0]}
        # libcryptsetup cannot read from 9p.
        mkdir /tmp/volumes
        (cd {volumes.made()}; cp da* de* ext4* key pas* plain-key-file /tmp/volumes)
        PATH=$PATH:/share:{volumes.tools()} VOLUMES=/tmp/volumes selftests/rescue/{name}
        """, share=share, **options).tap.check()


def test_rescue_on_devices_and_in_the_manual(tmp_path):
    page = "Documentation/recovery.rst"
    for section in RECOVERY:
        (tmp_path / section).write_text(docs.commands(page, section))
    # volumes.tools() runs the only other command on the page.
    assert docs.commands(page) == "make tools\n" + "".join(docs.commands(page, s) for s in RECOVERY)
    selftest("6.1", "rescue-devices.sh", tmp_path, modules=[])
