# SPDX-License-Identifier: GPL-2.0-only
"""Block devices and the manual's recipes, under a kernel that has neither patches nor module."""

import re
import shutil

from lab import docs, kernels, vm
from lab.host import run
from rescue_files import archives, images
from rescue_files.archives import under
from rescue_files.guest import MIB, RICH
from rescue_files.workbench import PROGRAM, by_the_kernel, original

PAGE = "Documentation/recovery.rst"
SECTIONS = ["Read an fscrypt directory", "A home directory under a login password",
            "A directory made without the fscrypt tool", "After a crash, or on a damaged disk"]
LARGE = f"size-{3 * MIB + 1}"


def test_devices_and_the_manual(bench):
    recipes = {section: "".join(docs.blocks(PAGE, section, "bash")) for section in SECTIONS}
    assert "".join(recipes.values()) == "".join(docs.blocks(PAGE, language="bash"))
    for section, recipe in recipes.items():
        bench.put(section, recipe.encode())
    shutil.copytree(images.by_tool() / ".fscrypt", bench.path / "root/.fscrypt")
    shutil.copy(original("home"), bench.path / "home")
    # The guests' root lacks some of the libraries, as a rescue system may.
    (bench.path / "lib").mkdir()
    for library in re.findall(r"=> (/\S+)", run(["ldd", bench.path / PROGRAM])):
        shutil.copy(library, bench.path / "lib")

    bench.take("4k")
    bad = [bench.offset(bench.inode(f"/{RICH}", size), block)
           for size, block in ((9000, 1), (3 * MIB + 1, 300))]
    bench.debugfs(f"ln {RICH} private", f"unlink {RICH}")
    kernel = kernels.debian("6.12")
    fat = [next(kernel.image.parent.glob(f"lib/modules/*/kernel/fs/*/{name}.ko*"))
           for name in ("fat", "vfat", "nls_cp437", "nls_ascii")]
    vm.run(kernel, f"selftests/rescue_files/devices.sh {bad[0]} {bad[1]}", modules=fat,
           disks=[bench.path / "home", bench.image], share=bench.path).tap.check()

    def saved(name):
        return archives.read((bench.path / f"{name}.tar").read_bytes())

    private, repaired = under(by_the_kernel("home"), "private"), saved("repaired")
    assert saved("private") == private
    assert repaired == private | {".": repaired["."]}  # which was renamed
    assert saved("alice") == under(by_the_kernel("home"), "alice")
    whole, salvaged = under(by_the_kernel("4k"), str(RICH)), saved("salvaged")
    assert saved("keyed") == whole
    assert salvaged.pop(LARGE).size == whole.pop(LARGE).size
    del whole["file"]
    assert salvaged == whole
