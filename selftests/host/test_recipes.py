# SPDX-License-Identifier: GPL-2.0-only
"""The commands in the README and in three pages of the manual, and the traps they warn of."""

import re
import shlex

import pytest

from lab import docs, kernels, matrix, vm
from lab.guest import blank_disk
from lab.host import CHECKOUT, run
from model import aead, gem

DM_CRYPT = "Documentation/dm-crypt.rst"
AF_ALG = "Documentation/af_alg.rst"
CONTRIBUTING = "Documentation/contributing.rst"

# Type the passphrase for the user, and hash it cheaply.
PREAMBLE = """
    cd /share
    DEV=/dev/vda
    cryptsetup() {
        [ $1 != luksFormat ] || set -- "$@" --pbkdf pbkdf2 --pbkdf-force-iterations 1000 -o 2048
        command cryptsetup "$@" <<<passphrase
    }
"""


def dm_crypt_recipes():
    create, close = docs.blocks(DM_CRYPT, "A LUKS2 volume")
    choose, format_, open_, fill, remove = docs.blocks(DM_CRYPT, "An authenticated volume")
    return f"""
        {docs.blocks("README.md")[1]}
        cryptsetup open $DEV secret; dmsetup table secret | grep -F 'capi:daryainoor(aes)'
        cryptsetup close secret

        {create}
        echo precious >/mnt/file
        {close}
        cryptsetup open $DEV secret; mount /dev/mapper/secret /mnt; grep precious /mnt/file
        {close}
        cryptsetup luksDump $DEV >luks.txt

        DEV=/dev/vdb
        {docs.commands(DM_CRYPT, "A volume without a header")}
        dd if=/dev/zero of=/dev/mapper/secret bs=4096 count=1 oflag=direct
        cryptsetup close secret

        DEV=/dev/vdc
        {choose}{format_}{open_}
        dd if=/dev/mapper/sealed of=/dev/null bs=4096 count=1 iflag=direct 2>unwritten.txt || true
        {fill}{remove}{open_}
        e2fsck -fn /dev/mapper/sealed
        cat /dev/mapper/sealed >/dev/null
        {remove}
        mv sealed.key right.key; head -c 32 /dev/urandom >sealed.key
        {open_}
        dd if=/dev/mapper/sealed of=/dev/null bs=4096 count=1 iflag=direct 2>wrong-key.txt || true
        {remove}
    """


def af_alg_recipes():
    [program] = docs.blocks(AF_ALG, language="python")
    program += "print(key.hex(), nonce.hex(), sealed.hex())"
    return f"""
        cd /tmp  # kcapi-enc maps its output, which /share does not allow
        {docs.commands(AF_ALG)}
        cp block* /share; cd /share
        python3 -c {shlex.quote(program)} >sealed.txt
        python3 - <<'END'
from pathlib import Path
from helpers import kcapi
with kcapi.Handle("daryainoor(aes)") as handle:
    handle.set_key(bytes(32))
    out = handle.crypt("encrypt", bytes(32), b"", bytes(2 << 16), kcapi.SENDMSG)
Path("split").write_bytes(out)
END
    """


@pytest.mark.parametrize("series", ["6.12", "newest"])
def test_recipes(series, tmp_path):
    disks = [blank_disk(tmp_path / name, 4) for name in ("luks.img", "plain.img", "sealed.img")]
    vm.run(kernels.debian(series), PREAMBLE + dm_crypt_recipes() + af_alg_recipes(), disks=disks,
           share=tmp_path)

    def read(name):
        return (tmp_path / name).read_bytes()

    assert re.search(rb"cipher: capi:daryainoor\(aes\)-plain64.*Cipher: +aes-xts-plain64",
                     read("luks.txt"), re.DOTALL)
    assert b"precious" not in read("luks.img")
    assert read("plain.img")[:4096] == gem.encrypt("daryainoor", read("plain.key"), bytes(32),
                                                   bytes(4096))
    for name in "unwritten.txt", "wrong-key.txt":
        assert re.search(b"multibyte|Input/output error", read(name))

    assert read("block.enc") == gem.encrypt("daryainoor", read("block.key"), (7).to_bytes(32),
                                            read("block"))
    opened, values = read("sealed.txt").decode().splitlines()
    key, nonce, sealed = map(bytes.fromhex, values.split())
    assert opened == "b'attack at dawn'"
    assert sealed == aead.seal("kc-xaes", key, nonce, b"header", b"attack at dawn")
    assert read("split") == 2 * gem.encrypt("daryainoor", bytes(32), bytes(32), bytes(1 << 16))


def test_bench_fio():
    bench = docs.commands(DM_CRYPT, "Measuring it")
    result = vm.run(kernels.debian(), f"""
        export FIO_RUNTIME=50ms FIO_MEBIBYTES=2
        {bench}
        [ ! -e /sys/module/brd ]
        modprobe brd rd_nr=1; echo precious >/dev/ram0
        if {bench} then exit 1; fi
        [ "$(head -c 8 /dev/ram0)" = precious ]
        [ "$(dmsetup ls)" = "No devices found" ]
    """)
    rows = re.findall(r"^(\S+) +(on|off|-)((?: +\d+\.\d){4})$", result.output, re.MULTILINE)
    ciphers = ("aes-xts-plain64", "kohinoor", "daryainoor-128", "daryainoor-256")
    assert [row[:2] for row in rows] == [
        ("none", "-"), *((cipher, queues) for cipher in ciphers for queues in ("on", "off"))]
    assert all(any(map(float, row[2].split())) for row in rows)
    assert "there are RAM disks already" in result.output


def test_lab_command_line():
    output = run(["sh", "-e", "-c", docs.commands(CONTRIBUTING, "Trying something in a guest")],
                 CHECKOUT)
    assert re.search(r"^(\S+:)?generic$", output, re.MULTILINE)


@pytest.mark.quick
def test_tables_are_current():
    sizes = re.findall(r"^``(\S+)`` +(\d+)$", (CHECKOUT / DM_CRYPT).read_text(), re.MULTILINE)
    assert sizes
    for name, size in sizes:
        assert int(size) == aead.ALGORITHMS[name].tag_size + aead.ALGORITHMS[name].nonce_size
    rows = re.findall(r"^``(\S+)`` +(\w+64) +(\w+(?:, \w+)*)",
                      (CHECKOUT / CONTRIBUTING).read_text(), re.MULTILINE)
    assert rows == [(row.series, row.arch, ", ".join(row.impls)) for row in matrix.ROWS]
