# SPDX-License-Identifier: GPL-2.0-only
"""Random steps with random volumes, in User-Mode Linux: see random_steps.py."""

import random
import re
import shlex
import shutil

import pytest

from lab import cache, uml, uml_source
from lab.host import run
from shared import volumes

# A file, what it says, and what it says instead
FAULTS = {
    "torn-writes-look-whole": ("disk/journal.c", "erased |= is_erased(j, i);",
                               "erased &= is_erased(j, i);"),
    "older-writes-are-trusted": ("disk/replay.c", "fate.age < doubt", "fate.age < doubt / 99999"),
    "scrub-trusts-cached-tags": ("volume/scrub.c", "status = reload_tags(&active, NULL);",
                                 "status = STATUS_OK;"),
}


def take_steps(tools, first_seed, count, seconds=0):
    """A run against the clock does without KASAN, to take more steps."""
    return uml.run(uml_source.kernel(kasan=not seconds), f"""
        export VOLUME={shlex.quote(str(tools / "gemcrypt-volume"))}
        modprobe gemcrypt
        cd /tmp
        python3 -m volume.random_steps {first_seed} {count} {seconds}""",
                   timeout=seconds + 1800).output


# In the second, a bad sector stops the kernel's replay, and then the journal is damaged.
# In the third, a repair is killed, and then its note is destroyed.
@pytest.mark.parametrize(("first", "count"), [(1, 5), (799178169, 1), (673315591, 1)])
def test_fixed_seeds(first, count):
    output = take_steps(volumes.tools(), first, count)
    assert output == f"{50 * count} steps kept to the model\n", output


@pytest.mark.slow
def test_an_hour():
    output = take_steps(volumes.tools(), random.randrange(1 << 30), 1 << 30, 3600)
    print(output)
    assert re.fullmatch(r"\d+ steps kept to the model\n", output), output


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault):
    name, right, wrong = FAULTS[fault]
    with cache.scratch() as tree:
        shutil.copytree(volumes.tools().parent, tree, dirs_exist_ok=True)
        source = tree / "commands" / name
        assert source.read_text().count(right) == 1
        source.write_text(source.read_text().replace(right, wrong))
        run(["make", "build/gemcrypt-volume", "build/gemcrypt-rescue"], tree)
        verdict = take_steps(tree / "build", 1, 200).splitlines()[-1]
    print(verdict)
    assert "violates the model" in verdict
