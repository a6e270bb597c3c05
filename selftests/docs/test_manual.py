# SPDX-License-Identifier: GPL-2.0-only
"""The manual as a whole: its markup, links, paths and tables, and its first commands."""

import importlib.util
import re
import sys

import pytest

from lab import docs
from lab.guest import blank_disk
from lab.host import CHECKOUT, Missing, run
from lab.matrix import USER_MODE, run_on
from model import aead
from shared import volumes

MANUAL = CHECKOUT / "Documentation"
README = CHECKOUT / "README.md"
PAGES = sorted(MANUAL.glob("*.rst"))
CHOOSING = MANUAL / "choosing.rst"


def test_pages_parse_and_link(tmp_path):
    if not importlib.util.find_spec("sphinx"):
        raise Missing("python3-sphinx is not installed")
    run([sys.executable, "-m", "sphinx", "-C", "-q", "-n", "-W", "--keep-going", "-b", "dummy",
         MANUAL, tmp_path])


@pytest.mark.quick
def test_readme_links_to_every_page():
    targets = {CHECKOUT / link for link in re.findall(r"\]\(([^):]+)\)", README.read_text())}
    assert [path for path in targets if not path.exists()] == []
    assert set(PAGES) - targets == {MANUAL / "index.rst"}


@pytest.mark.quick
@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_paths_and_make_targets_exist(page):
    text = page.read_text()
    code = "\n".join(re.findall(r"`([^`]+)`", text) + re.findall(r"(?m)^   +\S.*", text))
    folders = "|".join(path.name for path in CHECKOUT.iterdir()
                       if path.is_dir() and path.name not in ("build", ".git"))
    paths = re.findall(rf"(?<![\w/.-])((?:{folders})/[\w./*$-]*)", code)
    # A word in capitals, or a variable, stands for any name.
    patterns = {re.sub(r"\$?\b[A-Z]{3,}\b(?!\.)", "*", path).rstrip("./") for path in paths}
    assert {path for path in patterns if not any(CHECKOUT.glob(path))} == set()

    rules = "".join(path.read_text() for path in (CHECKOUT / "Makefile", *CHECKOUT.glob("mk/*.mk")))
    targets = set(re.findall(r"(?m)^ *(?:sudo )?make ([a-z][a-z-]+)", code))
    assert targets - set(re.findall(r"(?m)^([a-z-]+):", rules)) == set()


@pytest.mark.quick
def test_table_of_aeads_has_the_models_sizes():
    listed = {}
    for first, last, tag, nonce in re.findall(
            r"\* - ``(\S+)``(?: … ``(\S+)``)?\n.*\n +- (\d+)\n +- (\d+)", CHOOSING.read_text()):
        names = [f"{first[:-2]}{n}" for n in range(int(first[-2:]), int(last[-2:]) + 1)
                 ] if last else [first]
        listed |= {name: (int(tag), int(nonce) + step) for step, name in enumerate(names)}
    assert listed == {name: (algorithm.tag_size, algorithm.nonce_size)
                      for name, algorithm in aead.ALGORITHMS.items() if name != "kcxaes"}


@pytest.mark.quick
def test_readme_shows_commands_that_other_tests_run():
    install, check, *formats = docs.blocks(README)
    assert install == "".join(docs.commands(MANUAL / "install.rst", heading)
                              for heading in ("Prerequisites", "Without packages"))
    assert check == "sudo gemcrypt-check\n"
    assert formats == docs.blocks(CHOOSING)


@pytest.mark.quick
def test_no_recipe_forces_a_sector_size():
    """recovery.rst copies a file system that exists, to XTS sectors that suit any."""
    for page in {README, *PAGES} - {MANUAL / "recovery.rst"}:
        assert not re.findall(r"(?m)^   .*(?<!`)sector.size[ =:]\d.*", page.read_text()), page


def test_one_command_for_each_need(tmp_path):
    opens = re.findall(r'`(\S+ open "\$DEV" data)`', README.read_text())
    script = f"""
        PATH=$PATH:{volumes.tools()}
        cheap="--batch-mode --pbkdf pbkdf2 --pbkdf-force-iterations 1000"
        typed() {{
            case $2 in luksFormat | format) set -- "$@" $cheap ;; esac
            command "$@" <<<passphrase
        }}
        cryptsetup() {{ typed cryptsetup "$@"; }}
        gemcrypt-volume() {{ typed gemcrypt-volume "$@"; }}
        head -c 4096 /dev/urandom >/tmp/sector
    """
    formats = docs.blocks(CHOOSING)
    for letter, format_, open_ in zip("abc", formats, [*opens, opens[0]], strict=True):
        script += f"""
            DEV=/dev/vd{letter}
            {format_}{open_}
            cp /tmp/sector /dev/mapper/data; {open_.split()[0]} close data
            {open_}
            cmp -n 4096 /tmp/sector /dev/mapper/data
            dmsetup table data; {open_.split()[0]} close data
        """
    result = run_on(USER_MODE, script, disks=[blank_disk(tmp_path / n, 20) for n in "abc"])
    assert re.findall(r" crypt (\S+) .*?(sector_size:\d+|$)", result.output, re.MULTILINE) == [
        ("capi:daryainoor(aes)-plain64", ""), ("capi:kcxaes(aes)-random", "sector_size:4096"),
        ("capi:nc1disk(aes)-random", "sector_size:4096")]
