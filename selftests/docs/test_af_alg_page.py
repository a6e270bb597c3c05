# SPDX-License-Identifier: GPL-2.0-only
"""The AF_ALG page's examples give the model's bytes or an error, and its limits are as it says."""

import functools
import hashlib
import shlex

import pytest

from lab import docs, kernels, vm
from lab.host import CHECKOUT, run
from model import aead, gem

PAGE = "Documentation/af_alg.rst"
DATA = hashlib.shake_128(b"af_alg").digest(500_000)
KEY, NONCE, TWEAK = DATA[-32:], DATA[-56:-32], DATA[-88:-56]
TAG = 48

# The guest's socket buffers start at BUFFER bytes, and a program may raise them to twice that.
BUFFER = 212_992
LONGEST = 2 * BUFFER - 2 * 4096 - TAG
LONGEST_GEM, LONGEST_AEAD = 61_439, 192 << 10  # unless the limits are lifted
PYTHON_FITS = [(0, 0), (6, 0), (0, 1), (6, 100), (6, LONGEST_AEAD - 6)]
PYTHON_LIMITED = [(0, LONGEST_AEAD + 1), (100_000, LONGEST_AEAD - 99_999), (0, BUFFER - TAG),
                  (0, BUFFER), (6, LONGEST - 6)]
PYTHON_TOO_LONG = [(0, LONGEST + 1), (7, LONGEST - 6), (0, 2 * BUFFER), (0, 500_000), (500_000, 0)]
C_MESSAGES = (0, 100, 65536 - TAG)
C_SECTORS = (64, 4096, LONGEST_GEM)
SECTOR_NUMBER = 2**32 + 8

PREAMBLE = f"""
    cp -r /share /tmp/work; cd /tmp/work  # kcapi-enc maps its output, which /share does not allow
    for name in rmem_default wmem_default rmem_max wmem_max; do sysctl net.core.$name={BUFFER}; done
    # refuse COMMAND...: it must fail.  The host checks what it printed.
    refuse() {{ if "$@" >>leaked 2>>refusals; then echo "accepted: $*"; exit 1; fi; }}
"""


@functools.cache
def sealed(aad_size, size):
    return aead.seal("kc-xaes", KEY, NONCE, DATA[:aad_size], DATA[:size])


@functools.cache
def encrypted(size, tweak=TWEAK, start=0):
    return gem.encrypt("daryainoor", KEY, tweak, DATA[start:size])


def shell_example():
    function, use = docs.blocks(PAGE, "Encrypting a sector")
    return f"""
        {function}{use}
        for size in 64 65 4095 4096; do
            head -c $size data >in
            sector -e key {TWEAK.hex()} in shell-$size
            sector -d key {TWEAK.hex()} shell-$size out; cmp in out
        done
        for size in 0 63 4097 61441 65537 300000; do
            head -c $size data >in
            if sector -e key {TWEAK.hex()} in out; then exit 1; fi
        done
        if sector -e key {TWEAK.hex()} <(head -c 64 data) out; then exit 1; fi
    """


def python_example(lift):
    program = "".join(docs.blocks(PAGE, language="python")) + f"""
from pathlib import Path
Path("page-sealed").write_bytes(key + nonce + sealed)
data, key, nonce = Path("data").read_bytes(), {KEY!r}, {NONCE!r}
SEAL, OPEN = socket.ALG_OP_ENCRYPT, socket.ALG_OP_DECRYPT

def fails(op, aad, message, reason):
    try:
        kc_xaes(op, key, nonce, aad, message)
    except (OSError, ValueError) as error:
        assert reason in str(error), error
    else:
        raise SystemExit(f"accepted {{len(aad)}} + {{len(message)}} bytes")

for aad, size in {PYTHON_LIMITED}:
    fails(SEAL, data[:aad], data[:size], "Invalid argument")
    fails(OPEN, data[:aad], data[:size + TAG_SIZE], "Invalid argument")
for aad, size in {PYTHON_FITS + PYTHON_LIMITED}:
    if (aad, size) == {PYTHON_LIMITED[0]}:
        assert os.system({lift!r}) == 0
    sealed = kc_xaes(SEAL, key, nonce, data[:aad], data[:size])
    Path(f"python-{{aad}}-{{size}}").write_bytes(sealed)
    assert kc_xaes(OPEN, key, nonce, data[:aad], sealed) == data[:size]
    fails(OPEN, data[:aad], data[:size + TAG_SIZE], "Bad message")
for aad, size in {PYTHON_TOO_LONG}:
    fails(SEAL, data[:aad], data[:size], "rmem_max")
    fails(OPEN, data[:aad], bytes(size + TAG_SIZE), "rmem_max")
for aad in 0, 1, 100:
    fails(OPEN, data[:aad], data[:TAG_SIZE - 1], "shorter than a tag")

# Raising only the limit on sending must not let a longer message through.
Path("/proc/sys/net/core/wmem_max").write_text("{1 << 24}")
fails(SEAL, b"", data, "rmem_max")
# With both raised, the kernel runs out of memory for its lists, and takes part of the input.
Path("/proc/sys/net/core/rmem_max").write_text("{1 << 24}")
Path("/proc/sys/net/core/optmem_max").write_text("20480")
fails(SEAL, b"", bytes(1 << 22), "optmem_max")
"""
    return f"python3 -c {shlex.quote(program)} >python.txt\n"


def c_example():
    return f"""
        for size in {" ".join(map(str, C_MESSAGES))}; do
            head -c $size data | ./kcapi-example seal key >c-sealed-$size
            ./kcapi-example open key <c-sealed-$size | cmp - <(head -c $size data)
        done
        head -c 100 data | ./kcapi-example seal key >c-again
        ./kcapi-example open key <from-model | cmp - <(head -c 100 data)
        for size in {" ".join(map(str, C_SECTORS))}; do
            head -c $size data | ./kcapi-example encrypt key {SECTOR_NUMBER} >c-sector-$size
            ./kcapi-example decrypt key {SECTOR_NUMBER} <c-sector-$size |
                cmp - <(head -c $size data)
        done
        refuse ./kcapi-example seal key < <(head -c {C_MESSAGES[-1] + 1} data)
        refuse ./kcapi-example open key < <(cat c-sealed-{C_MESSAGES[-1]}; echo)
        refuse ./kcapi-example encrypt key 0 < <(head -c {LONGEST_GEM + 1} data)
        refuse ./kcapi-example encrypt key 0 < <(head -c 63 data)
        refuse ./kcapi-example encrypt key -1 < <(head -c 64 data)
        refuse ./kcapi-example open key < <(head -c -1 from-model)
        refuse ./kcapi-example open key < <(head -c 72 data)
        refuse ./kcapi-example seal data </dev/null
        for name in rmem_default wmem_default; do
            sysctl net.core.$name=32768
            refuse ./kcapi-example seal key < <(head -c 40000 data)
            refuse ./kcapi-example open key <c-sealed-{C_MESSAGES[-1]}
            refuse ./kcapi-example encrypt key 0 < <(head -c 40000 data)
            sysctl net.core.$name={BUFFER}
        done
    """


C_REFUSALS = ["too long", "too long", "too long", "too short", "not a sector's", "damaged",
              "damaged", "key is too long", *["rmem_default"] * 6]

KCAPI_ENC = f"kcapi-enc -q -c 'daryainoor(aes)' --nounpad --keyfd 3 --iv {TWEAK.hex()} 3<key"

# What stock clients would split without a word.
SPLIT = f"""
    head -c {LONGEST_GEM} data | {KCAPI_ENC} -e >stdio-longest
    for size in {LONGEST_GEM + 1} 65600; do
        head -c $size data >in
        for direction in -e -d; do
            if {KCAPI_ENC} $direction <in >>leaked; then exit 1; fi
        done
    done
    python3 - <<'END'
import errno, socket
from shared import kcapi

def refused(call, *arguments):
    try:
        call(*arguments)
    except OSError as error:
        assert error.errno == errno.EINVAL, error
    else:
        raise SystemExit(f"{{call}} was accepted")

with kcapi.Handle("daryainoor(aes)") as handle:
    handle.set_key({KEY!r})
    for direction in "encrypt", "decrypt":
        refused(handle.crypt, direction, {TWEAK!r}, b"", bytes(65600), kcapi.SENDMSG)
for aad in 0, 100_000:
    with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as tfm:
        tfm.bind(("aead", "kc-xaes(aes)"))
        tfm.setsockopt(socket.SOL_ALG, socket.ALG_SET_KEY, {KEY!r})
        request = tfm.accept()[0]
        request.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, {BUFFER})
        request.sendmsg_afalg([bytes(300_000)], op=socket.ALG_OP_ENCRYPT, iv={NONCE!r},
                              assoclen=aad)
        refused(request.recv, 300_000 + {TAG})
END
    ./aio >aio.txt
    dmesg | grep -c long_messages=1 >logged
"""


@pytest.mark.parametrize("series", [pytest.param("6.1", marks=pytest.mark.slow), "newest"])
def test_examples(series, tmp_path):
    run(["cc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", tmp_path / "kcapi-example",
         CHECKOUT / "commands/examples/kcapi-example.c", "-lkcapi"])
    run(["cc", "-Wall", "-Werror", "-o", tmp_path / "aio", CHECKOUT / "selftests/docs/aio.c",
         "-lkcapi"])
    for name, content in {"key": KEY, "data": DATA, "from-model": NONCE + sealed(0, 100)}.items():
        (tmp_path / name).write_bytes(content)
    allow, restrict = docs.blocks(PAGE, "Allowing AF_ALG")
    lift = docs.commands(PAGE, "Lifting the limits")
    vm.run(kernels.debian(series), f"""
        {PREAMBLE}
        [ ! -e /sys/module/af_alg ]
        {allow}{shell_example()}{c_example()}{SPLIT}{python_example(lift)}
        head -c 65600 data >in; {KCAPI_ENC} -e -i in -o lifted
        {restrict}
        ./kcapi-example seal key </dev/null >out 2>restricted.txt || true
        cp -r . /share
        """, share=tmp_path)

    def read(name):
        return (tmp_path / name).read_bytes()

    assert (b"AF_ALG is restricted" in read("restricted.txt")) == (series == "newest")

    assert read("block.enc") == gem.encrypt("daryainoor", read("block.key"), (7).to_bytes(32),
                                            read("block"))
    for size in 64, 65, 4095, 4096:
        assert read(f"shell-{size}") == encrypted(size)

    assert read("python.txt") == b"b'attack at dawn'\n"
    page = read("page-sealed")
    assert page[56:] == aead.seal("kc-xaes", page[:32], page[32:56], b"header", b"attack at dawn")
    for aad_size, size in PYTHON_FITS + PYTHON_LIMITED:
        assert read(f"python-{aad_size}-{size}") == sealed(aad_size, size)

    for size in C_MESSAGES:
        out = read(f"c-sealed-{size}")
        assert out[24:] == aead.seal("kc-xaes", KEY, out[:24], b"", DATA[:size])
    assert read("c-again")[:24] != read("c-sealed-100")[:24]
    for size in C_SECTORS:
        assert read(f"c-sector-{size}") == encrypted(size, SECTOR_NUMBER.to_bytes(32, "little"))
    assert read("leaked") == b""
    for reason, line in zip(C_REFUSALS, read("refusals").decode().splitlines(), strict=True):
        assert reason in line

    assert read("stdio-longest") == encrypted(LONGEST_GEM)
    assert read("logged") == b"1\n"
    assert read("lifted") == encrypted(65600)
    one, several, *aeads = read("aio.txt").decode().splitlines()
    assert one == gem.encrypt("daryainoor", bytes(32), bytes(32), bytes(64)).hex()
    assert (several == "Invalid argument") == (series == "newest")
    assert aeads == [count * aead.seal("kc-xaes", bytes(32), bytes(24), b"", bytes(64)).hex()
                     for count in (1, 2)]
