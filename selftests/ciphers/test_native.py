# SPDX-License-Identifier: GPL-2.0-only
"""The module's own code in user space."""

import hashlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from ciphers import cases, vectors
from lab import cache
from lab.host import CHECKOUT, LabError, impls_here, run, tool
from model import aead, known_answers
from shared.native import program
from shared.seeds import SEED

quick = pytest.mark.quick
MODEL = [CHECKOUT / "tools/model", Path(cases.__file__)]


def case_file(name):
    """The model's answers for a generator in cases.py, and how many there are."""

    def build(directory):
        found = list(getattr(cases, name)())
        (directory / "cases").write_bytes(b"".join(found))
        (directory / "count").write_text(str(len(found)))

    directory = cache.fixture(f"cases-{name}", MODEL, build,
                              f"computing the model's answers ({name})")
    return directory / "cases", int((directory / "count").read_text())


def compare(command, data, count, only=()):
    """Return the back ends that gave the right answer for all the cases."""
    print(f"SEED={SEED}")
    done = subprocess.run([*command, str(SEED), *only], input=data, capture_output=True,
                          check=False)
    assert done.returncode == 0, done.stderr.decode()
    lines = [line.split(": ") for line in done.stdout.decode().splitlines()]
    assert count and all(rest == f"{count} cases" for _, rest in lines)
    return [impl for impl, _ in lines]


def assert_every_back_end_agrees(data, count):
    assert compare([program("compare", "sanitized")], data, count) == impls_here()


def passed(output):
    return re.findall(r"^(\S+): ok$", output, re.M)


@pytest.mark.parametrize("name", [pytest.param("every_length", marks=quick),
                                  pytest.param("long", marks=quick), "boundaries"])
def test_against_the_model(name):
    path, count = case_file(name)
    assert_every_back_end_agrees(path.read_bytes(), count)


@quick
@vectors.third_parties
def test_other_implementations_vectors():
    found = [cases.encode(*v) for v in vectors.public_aeads()]
    assert_every_back_end_agrees(b"".join(found), len(found))


@quick
def test_our_own_vectors():
    found = [cases.encode(*v) for v in vectors.own_aeads()]
    found += [cases.encode(v["algorithm"], v["key"], v["tweak"], b"", v["pt"], v["ct"])
              for v in vectors.load("gem.json", "gem")]
    assert_every_back_end_agrees(b"".join(found), len(found))


@quick
def test_what_must_be_refused():
    found = [cases.forgery(v["algorithm"], v["key"], v["nonce"], v["aad"], v["out"])
             for v in vectors.load("cau.json", "must_reject")]
    assert len(found) >= 6
    found += cases.wrong_paddings()
    assert_every_back_end_agrees(b"".join(found), len(found))


@quick
@vectors.third_parties
def test_c2sp_accumulated():
    vector = json.loads((vectors.EXTRA / "public/xaes_c2sp.json").read_text())["accumulated"][0]

    def build(out):
        found, sealed = zip(*cases.accumulated(vector["iterations"]), strict=True)
        (out / "cases").write_bytes(b"".join(found))
        (out / "sealed").write_bytes(b"".join(sealed))

    out = cache.fixture("cases-accumulated", [*MODEL, str(vector["iterations"])], build,
                        "computing the model's answers (accumulated)")
    assert hashlib.shake_128((out / "sealed").read_bytes()).hexdigest(32) == vector["digest"]
    assert_every_back_end_agrees((out / "cases").read_bytes(), vector["iterations"])


@quick
def test_known_answers_are_the_models():
    assert (CHECKOUT / "known_answers.h").read_text() == known_answers.header()


@quick
def test_bad_input_and_fpu_sections():
    assert passed(run([program("contract", "sanitized")])) == impls_here()


@quick
def test_no_secret_stays_on_the_stack():
    assert passed(run([program("stack")])) == impls_here()


def test_the_source_changes_between_any_two_instructions():
    assert passed(run([program("watch")])) == impls_here()


@pytest.mark.parametrize("name", aead.SCHEMES)
def test_no_secret_shows_in_dst_between_any_two_instructions(name):
    """The schemes that send T, or W, show that it would be seen."""
    alg = aead.ALGORITHMS[name]
    key, nonce, size = bytes(32), bytes(alg.nonce_size), 200
    c = aead.seal(name, key, nonce, b"", bytes(size))[:size - alg.min_size]
    ku, t = aead.derive(name, key, nonce)[0], aead.inner_tag(name, key, nonce, b"", c)
    if "xaes" in name:
        secret, sent = ku, t
    else:
        w = aead.commitment(name, key, nonce, b"", c)
        secret, sent = (ku + t + w, None) if alg.min_size else (ku + t, w)

    # The generic back end takes a hundred times as many steps.
    for impl in impls_here()[name != "nc1":]:
        assert run([program("watch"), impl, name, secret.hex()]) == (
            "sealing: unseen\nopening: unseen\n")
    if sent:
        assert run([program("watch"), impls_here()[-1], name, sent.hex()]) == (
            "sealing: seen\nopening: unseen\n")


def test_64_mib_in_bounded_memory():
    assert passed(run([program("huge")])) == ["kohinoor", "daryainoor", "kc-xaes"]


def test_constant_time():
    command = ["valgrind", "-q", "--error-exitcode=9", "--exit-on-first-error=yes",
               program("constant_time")]
    # Valgrind has no VAES, and hides it from the program.
    assert set(passed(run(command))) >= set(impls_here()) - {"vaes_avx2", "vaes_avx512"}
    with pytest.raises(LabError, match="depends on uninitialised value"):
        run([*command, "leak"])


def test_fuzzer(tmp_path):
    output = run([program("fuzz", "fuzzer"), f"-seed={SEED + 1}", "-runs=3000", "-len_control=0",
                  "-max_len=200"], tmp_path)
    assert "Done 3000 runs" in output


@pytest.mark.parametrize(("target", "impls"), [
    ("aarch64", ["generic", "ce"]),
    ("s390x", ["generic"]),  # big-endian
    ("ppc", ["generic"]),  # 32-bit, with pages mapped one at a time
])
def test_under_qemu_user(target, impls):
    qemu = tool(f"qemu-{target}")
    path, count = case_file("sample")
    assert compare([qemu, program("compare", target)], path.read_bytes(), count) == impls
    assert passed(run([qemu, program("contract", target)])) == impls
    assert passed(run([qemu, program("stack", target)])) == impls


@pytest.mark.parametrize(("cpu", "impl"), [("Westmere", "aesni_sse"), ("SandyBridge", "aesni")])
def test_on_the_oldest_cpu_that_a_back_end_claims(cpu, impl):
    path, count = case_file("sample")
    command = [tool("qemu-x86_64"), "-cpu", cpu, program("compare", "x86_64")]
    assert compare(command, path.read_bytes(), count, [impl]) == [impl]


@pytest.mark.parametrize("name", ["every_length", "long"])
def test_ce_against_the_model(name):
    path, count = case_file(name)
    command = [tool("qemu-aarch64"), program("compare", "aarch64")]
    assert compare(command, path.read_bytes(), count, ["ce"]) == ["ce"]
