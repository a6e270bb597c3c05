# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark builds, agrees with the model and reports. No time is judged here."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bench import build, dm, estimate, results
from bench.dm_volumes import LOADS
from lab import cache, docs
from lab.host import CHECKOUT, LabError, impls_here, run
from model import aead

OURS = {"kohinoor", "daryainoor-128", "daryainoor-256", *aead.SCHEMES}
PEERS = {"hctr2", "xts", "gcm"}


def names(timings, impl):
    return {key.name for key in timings if key.impl == impl}


def static_program(prefix):
    with cache.lock(f"bench-{prefix}"):
        return build.build(Path(f"build/{prefix}bench"), prefix)


def test_documented_commands():
    """They write only under build/."""
    script = docs.commands("Documentation/benchmark.rst", "Running make bench")
    output = run(["bash", "-euc", script], CHECKOUT,
                 {"BENCH_FLAGS": "--rounds 2 --against HEAD"})
    assert "Speed over that of linux-6.12's HCTR2" in output
    changes = output.partition(f"Time over that of commit {build.commit_label('HEAD')}")[2]
    assert re.search(r"^kohinoor +generic( +\d\.\d\d/\d\.\d\d){3}$", changes, re.M)
    assert "sequence/random" in changes

    timings = results.read(CHECKOUT / "build/bench.tsv")
    stable, newest = results.peers(timings)
    assert stable == "linux-6.12" and names(timings, stable) == PEERS <= names(timings, newest)
    assert names(timings, results.best_impl(timings)) > names(timings, "generic") == OURS
    for name, first in ("kohinoor", 64), ("kc-xaes", 32):
        sizes = first, 512, 1024, 4096, 16384, 65536
        assert {key[2:] for key in timings if key[:2] == (name, "generic")} == {
            (direction, size) for direction in ("encrypt", "decrypt") for size in sizes}
        assert {key[2:] for key in timings if key[:2] == (name, results.best_impl(timings))} > {
            (order, size) for order in ("sequence", "random") for size in (512, 4096, 65536)}

    chart = ElementTree.parse(CHECKOUT / "build/speed.svg")
    assert f"xts ({newest})" in [element.text for element in chart.iter()]


@pytest.mark.slow
def test_documented_commands_for_dm_crypt():
    """This builds a kernel of its own, without KASAN."""
    script = docs.commands("Documentation/benchmark.rst", "Running make bench-dm")
    output = run(["bash", "-euc", script], CHECKOUT,
                 {"BENCH_FLAGS": "--rounds 1 --mebibytes 4 --against HEAD"})
    ratios = r" +\d+\.\d\d ±0\.00 / \d+\.\d\d ±0\.00"
    assert len(re.findall(rf"^KC-XAES +\d+ / \d+{ratios}{ratios}$", output, re.M)) == len(LOADS)
    # A peer that fell back on portable code would flatter us.
    [drivers] = re.findall(r"^Drivers: (.*)", output, re.M)
    assert re.fullmatch(rf"xts-aes-v?aes\S+ kohinoor-{impls_here()[-1]}\S+ \S+ "
                        r"hctr2\S*xctr-aes-v?aes\S+ adiantum\S+ aegis128-aesni \S+ \S+", drivers)

    timings = results.read(CHECKOUT / "build/bench-dm.tsv")
    assert len({key.name for key in timings}) == 9 and len(timings) == 9 * 2 * len(LOADS)
    chart = ElementTree.parse(CHECKOUT / "build/speed-dm.svg")
    assert {f"KC-XAES ({impls_here()[-1]})", "write, scattered"} < {
        element.text for element in chart.iter()}


def test_a_ratio_compares_each_round_with_itself():
    """The machine is slow in the second round, and the peer is lucky in the last."""
    assert dm.ratio([10, 30, 10, 10, 10], [20, 60, 21, 19, 5]) == "2.00 ±0.05"
    assert results.ratios([3, 0, 8], [1, 2, 4]) == [2, 3]


def test_an_unknown_commit_is_explained(tmp_path):
    with pytest.raises(LabError, match="no commit called --help"):
        build.build_commit("--help", "x86", tmp_path)


@pytest.mark.parametrize(("prefix", "qemu", "impl"), [
    ("aarch64-linux-gnu-", ["qemu-aarch64"], "ce"),
    ("x86_64-linux-gnu-", ["qemu-x86_64", "-cpu", "max,vaes=off"], "aesni"),
])
def test_subjects_for_other_cpus_agree_with_the_model(prefix, qemu, impl):
    timings = results.measure([*qemu, static_program(prefix)], 1, 32, [32, 64, 4096])
    assert results.best_impl(timings) == impl
    assert [names(timings, peer) >= PEERS for peer in results.peers(timings)] == [True, True]


def test_impl_limits_the_back_ends():
    program = static_program("x86_64-linux-gnu-")
    timings = results.measure([program], 1, 32, [512], "aesni")
    assert {key.impl for key in timings} == {
        "generic", "aesni_sse", "aesni", "-", *results.peers(timings)}
    with pytest.raises(LabError, match="this CPU runs no back end called"):
        results.measure([program], 1, 32, [512], "ce")


def test_estimate_finds_every_loop():
    found = estimate.estimates()
    assert len(found) == 6
    assert found["GHASH-256 and copy"] < found["SoCTR-128 and GHASH-256"]
