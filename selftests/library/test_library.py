# SPDX-License-Identifier: GPL-2.0-only
"""libgemcrypt as a program meets it: installed, and through its public interface alone."""

import ctypes
import errno
import itertools
import mmap
import random
import re
import shutil
from ctypes import addressof, byref, c_void_p, create_string_buffer

import pytest

from lab import docs
from lab.guest import with_af_alg
from lab.host import CHECKOUT, LabError, impls_here, run, tool
from lab.matrix import USER_MODE, run_on
from library.libgemcrypt import PAGE, SIZES, call, installed, key, library, result
from model import aead, aes, gem
from model.util import be, xor
from shared import golden, kmod_vectors
from shared.native import program
from shared.seeds import SEED

quick = pytest.mark.quick
RAW, LIMIT = bytes(range(32)), (1 << 32) - 1


def example(directory):
    """Run the manual's commands, which leave the program in the directory."""
    return run(["sh", "-ec", docs.commands(PAGE, "An example")], directory,
               {"GEMCRYPT": str(CHECKOUT), "PKG_CONFIG_PATH": f"{installed()}/lib/pkgconfig",
                "LD_LIBRARY_PATH": f"{installed()}/lib"})


@quick
def test_exports_are_the_header():
    header = (installed() / "include/gemcrypt.h").read_text()
    declared = set(re.findall(r"^\w.*\b(gemcrypt_\w+)\(", header, re.M))
    shared = installed() / "lib/libgemcrypt.so"
    exported = run(["nm", "-Dj", "--defined-only", "--without-symbol-versions", shared]).split()
    assert set(exported) - {"GEMCRYPT_1.1"} == declared
    assert all(f"``{name}``" in (CHECKOUT / PAGE).read_text() for name in declared)

    dynamic = run(["readelf", "--dynamic", "--segments", "--wide", shared])
    assert "[libgemcrypt.so.1]" in dynamic and "BIND_NOW" in dynamic
    assert "TEXTREL" not in dynamic and re.search(r"GNU_STACK .* RW ", dynamic)


@quick
@pytest.mark.parametrize("dialect", ["-xc -std=c99", "-xc -std=c2x"])
def test_the_header_stands_alone(dialect):
    assert run(["cc", *dialect.split(), "-Wall", "-Wextra", "-pedantic", "-fsyntax-only",
                installed() / "include/gemcrypt.h"]) == ""


@quick
def test_every_algorithm_by_name_and_index():
    lib, listed = library(), {}
    for alg in itertools.takewhile(bool, map(lib.gemcrypt_algorithm_by_index, itertools.count())):
        name = alg[0].name
        listed[name.decode()] = alg[0].type, *(getattr(alg[0], size) for size in SIZES)
        for spelling in name, name + b"(aes)":
            assert addressof(lib.gemcrypt_algorithm_by_name(spelling)[0]) == addressof(alg[0])
    assert listed == {name: (*((1, 16) if name in gem.NAMES else (2, 32)), 32,
                             *kmod_vectors.sizes(name)) for name in kmod_vectors.NAMES}
    for name in None, b"", b"xae", b"xaes2", b"XAES", b"xaes(aes", b"xaes(des)", b"xaes(aes) ":
        assert not lib.gemcrypt_algorithm_by_name(name)
    assert lib.gemcrypt_backend().decode() == impls_here()[-1]


@quick
def test_against_the_model_and_the_golden_messages():
    for v in kmod_vectors.generate(SEED, 1) + golden.messages():
        with key(v.name, v.key) as k:
            if v.name in gem.NAMES:
                assert result("encrypt", k, v.plain, v.iv) == v.sealed
                assert result("decrypt", k, v.sealed, v.iv) == v.plain
                continue
            assert result("seal_with_nonce", k, v.plain, v.aad, v.iv) == v.sealed
            assert result("open_with_nonce", k, v.sealed, v.aad, v.iv) == v.plain
            assert result("open", k, v.iv + v.sealed, v.aad) == v.plain


@quick
@pytest.mark.parametrize("name", aead.ALGORITHMS)
def test_seal_draws_its_nonce(name):
    size, message = aead.ALGORITHMS[name].nonce_size, b"a message of some length"
    with key(name, RAW) as k:
        sealed = [result("seal", k, message, b"aad") for _ in range(20)]
    assert all(len({each[at] for each in sealed}) > 5 for at in range(size))
    assert sealed[0][size:] == aead.seal(name, RAW, sealed[0][:size], b"aad", message)


@quick
@pytest.mark.parametrize("name", aead.SCHEMES)
def test_no_plaintext_after_a_failure(name):
    message = random.Random(name).randbytes(40)
    with key(name, RAW) as k, key(name, RAW[::-1]) as other:
        sealed = result("seal", k, message, b"aad")
        trials = [(other, sealed, b"aad"), (k, sealed, b"add")]
        trials += [(k, sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1:], b"aad")
                   for at in range(len(sealed))]
        for handle, forged, aad in trials:
            dst = create_string_buffer(b"\xa5" * 50, 50)
            assert call("open", handle, dst, forged, aad) == -errno.EBADMSG
            assert dst.raw == bytes(40) + b"\xa5" * 10
        for size in range(len(sealed)):
            assert result("open", k, sealed[:size], b"aad") == -errno.EBADMSG


@quick
def test_in_place_and_empty():
    message = bytes(range(100))
    buffer = create_string_buffer(bytes(24) + message, 172)
    inside = addressof(buffer) + 24
    with key("kc-xaes", RAW) as k:
        assert call("seal", k, buffer, (inside, 100), (None, 0)) == 172
        assert buffer.raw[24:] == aead.seal("kc-xaes", RAW, buffer.raw[:24], b"", message)
        assert call("open", k, (inside, 100), buffer, (None, 0)) == 100
        assert buffer.raw[24:124] == message

        sealed = result("seal", k, b"", b"")
        assert call("open", k, (None, 0), sealed, (None, 0)) == 0
        assert call("open", k, (None, 0), sealed, b"x") == -errno.EBADMSG
        assert call("open", k, (None, 0), (None, 0), (None, 0)) == -errno.EBADMSG
    with key("kohinoor", RAW) as k:
        assert call("encrypt", k, (inside, 100), (inside, 100), RAW) == 100
        assert buffer.raw[24:124] == gem.encrypt("kohinoor", RAW, RAW, message)


@quick
def test_bad_keys():
    new = library().gemcrypt_key_new
    for name, sizes in (b"daryainoor", gem.KEY_SIZES), (b"nc1", [32]), (b"gcm", []), (None, []):
        for size in {*range(66), (1 << 32) + 32} - {*sizes}:
            handle = c_void_p(1)
            assert new(byref(handle), name, bytes(66), size) == -(errno.EINVAL if sizes
                                                                  else errno.ENOENT)
            assert not handle
    assert new(byref(c_void_p()), b"nc1", None, 32) == new(None, b"nc1", RAW, 32) == -errno.EINVAL
    library().gemcrypt_key_free(None)


@quick
def test_bad_calls_leave_dst_alone():
    dst, src, nonce = create_string_buffer(b"\xa5" * 300, 300), bytes(100), bytes(24)
    at = addressof(dst)
    with key("daryainoor", RAW) as wide, key("nc1", RAW) as k:
        for error, calls in {
            errno.EINVAL: [
                ("encrypt", k, dst, src, nonce), ("seal", wide, dst, src, b""),
                ("open", wide, dst, src, b""), ("open_with_nonce", wide, dst, src, b"", RAW),
                ("encrypt", None, dst, src, RAW), ("seal", None, dst, src, b""),
                ("open", None, dst, src, b""),
                ("encrypt", wide, dst, src, nonce), ("seal_with_nonce", k, dst, src, b"", RAW),
                ("decrypt", wide, dst, src[:63], RAW), ("seal", k, dst, src[:14], b""),
                ("seal", k, (None, 300), src, b""), ("seal", k, dst, (None, 100), b""),
                ("open", k, dst, (None, 100), b""), ("seal", k, dst, src, (None, 1)),
                ("encrypt", wide, dst, src, (None, 32)),
                ("encrypt", wide, dst, (at + 99, 100), RAW),
                ("encrypt", wide, (at + 99, 100), (at, 100), RAW),
                ("encrypt", wide, dst, src, (at + 99, 32)),
                ("seal", k, dst, (at, 100), b""), ("seal", k, dst, (at, 20), b""),
                ("seal", k, dst, src, (at, 1)), ("seal", k, dst, src, (at + 139, 1)),
                ("open", k, dst, (at, 100), b"")],
            errno.ENOBUFS: [
                ("encrypt", wide, (at, 99), src, RAW), ("seal", k, (at, 139), src, b""),
                ("seal", k, (at, 10), src, b""), ("seal", k, (None, 0), src, b""),
                ("open", k, (at, 59), src, b""),
                ("seal_with_nonce", k, (at, 115), src, b"", nonce)],
            errno.EMSGSIZE: [
                ("encrypt", wide, dst, (src, LIMIT + 1), RAW),
                ("seal", k, dst, (src, LIMIT - 15), b""), ("seal", k, dst, (src, 2**64 - 1), b""),
                ("open", k, dst, (src, 24 + LIMIT + 1), b""),
                ("seal", k, dst, src, (src, LIMIT + 1))],
        }.items():
            for arguments in calls:
                assert call(*arguments) == -error, arguments
                assert dst.raw == b"\xa5" * 300


@pytest.mark.parametrize(("flavour", "qemu"), [pytest.param("sanitized", None, marks=quick),
                                               ("aarch64", "qemu-aarch64")])
def test_threads_wiping_registers_and_starvation(flavour, qemu):
    output = run([*([tool(qemu)] if qemu else []), program("library", flavour)])
    impl = "ce" if qemu else impls_here()[-1]
    assert sorted(output.splitlines()) == sorted(f"{name} on {impl}" for name in kmod_vectors.NAMES)


@quick
def test_the_example(tmp_path):
    assert example(tmp_path) == "attack at dawn\n"
    raw, sealed = ((tmp_path / name).read_bytes() for name in ("key", "sealed"))
    assert aead.unseal("kc-xaes", raw, sealed[:24], b"", sealed[24:]) == b"attack at dawn\n"

    for arguments, message in {"open xaes key": "cannot open: Bad message",
                               "open kohinoor key": "no AEAD called kohinoor",
                               "open kc-xaes sealed": "cannot use sealed as a key",
                               "open kc-xaes absent": "absent: No such file", "": "usage"}.items():
        with pytest.raises(LabError, match=message):
            run(["sh", "-c", f"./seal-example {arguments} <sealed"], tmp_path,
                {"LD_LIBRARY_PATH": f"{installed()}/lib"})


@quick
def test_uninstall(tmp_path):
    shutil.copytree(installed() / "tree", tmp_path / "tree")

    def make(target):
        run(["make", target, f"DESTDIR={tmp_path}/root", "PREFIX=/usr", "LIBDIR=/usr/lib64"],
            tmp_path / "tree")
        return run(["find", ".", "!", "-type", "d"], tmp_path / "root").split()

    assert sorted(make("install-lib")) == [
        "./usr/include/gemcrypt.h", "./usr/lib64/libgemcrypt.so", "./usr/lib64/libgemcrypt.so.1",
        "./usr/lib64/pkgconfig/gemcrypt.pc"]
    assert "libdir=/usr/lib64\n" in (tmp_path / "root/usr/lib64/pkgconfig/gemcrypt.pc").read_text()
    assert make("uninstall-lib") == []


EXCHANGE = """
import os, subprocess
from model.aead import ALGORITHMS
from ciphers.properties.af_alg import decrypt, encrypt

key, message = open("/share/key", "rb").read(), os.urandom(5000)
for name, alg in ALGORITHMS.items():
    def example(verb, data):
        return subprocess.check_output(["/tmp/seal-example", verb, name, "/tmp/key"], input=data,
                                       user="nobody")

    nonce = os.urandom(alg.nonce_size)
    assert example("open", nonce + encrypt(name, key, nonce, message)) == message, name
    sealed = example("seal", message)
    assert decrypt(name, key, sealed[:len(nonce)], sealed[len(nonce):]) == message, name
    print(name)
"""


def test_each_opens_what_the_kernel_and_the_example_sealed(tmp_path):
    example(tmp_path)
    (tmp_path / "exchange.py").write_text(EXCHANGE)
    assert run_on(USER_MODE, with_af_alg(f"""
        install -m 755 /share/key /share/seal-example {installed()}/lib/libgemcrypt.so.1 /tmp
        LD_LIBRARY_PATH=/tmp python3 /share/exchange.py
    """), share=tmp_path).output.split() == list(aead.ALGORITHMS)


@pytest.mark.slow
def test_the_longest_message():
    """The model is too slow for 4 GiB.  OpenSSL's GCM checks the tag, and the model the end."""
    size, nonce = LIMIT - 16, bytes(range(24))
    memory = mmap.mmap(-1, LIMIT)
    at = addressof(ctypes.c_char.from_buffer(memory))
    ku, v = aead.derive("xaes", RAW, nonce)
    with key("xaes", RAW) as k:
        assert call("seal_with_nonce", k, (at, LIMIT), (at, size), b"", nonce) == LIMIT
    assert memory[size - 15:size] == aes.encrypt(ku, v + be(2 + size // 16, 4))[:15]

    ssl, written = ctypes.CDLL("libcrypto.so.3"), ctypes.c_int()
    ssl.EVP_CIPHER_CTX_new.restype = ssl.EVP_aes_256_gcm.restype = c_void_p
    context = c_void_p(ssl.EVP_CIPHER_CTX_new())
    assert ssl.EVP_DecryptInit_ex(context, c_void_p(ssl.EVP_aes_256_gcm()), None, ku, v)
    for start in range(0, size, 1 << 30):
        assert ssl.EVP_DecryptUpdate(context, c_void_p(at + start), byref(written),
                                     c_void_p(at + start), min(size - start, 1 << 30))
    set_tag = 0x11
    assert ssl.EVP_CIPHER_CTX_ctrl(context, set_tag, 16, memory[size:])
    assert ssl.EVP_DecryptFinal_ex(context, None, byref(written))

    # For a wide block: the last bit of the longest message reaches its start, and comes back.
    with key("daryainoor", RAW) as k:
        plain, heads = memory[:64] + memory[-64:], []
        for _ in range(2):
            assert call("encrypt", k, (at, LIMIT), (at, LIMIT), RAW) == LIMIT
            heads.append(memory[:64])
            assert call("decrypt", k, (at, LIMIT), (at, LIMIT), RAW) == LIMIT
            assert memory[:64] + memory[-64:-1] == plain[:-1]
            memory[-1] ^= 1
    assert 180 < int.from_bytes(xor(*heads), "big").bit_count() < 330
