# SPDX-License-Identifier: GPL-2.0-only
"""The commands for users and the libkcapi example, where they need a kernel of their own."""

import pytest

from lab import docs, kbuild, kernels, vm
from lab.host import CHECKOUT, run
from model import aead, gem
from runners import volumes
from runners.volumes import DATA, KEY

RECOVERY = ["Back up the header", "Read a volume without the module", "A damaged header or disk",
            "Part of a volume", "A volume with no header", "Move back to XTS by copying",
            "Move back to XTS in place"]


@pytest.fixture
def share(tmp_path):
    """Return a directory for /share that holds the example."""
    run(["cc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", tmp_path / "kcapi-example",
         CHECKOUT / "commands/examples/kcapi-example.c", "-lkcapi"])
    return tmp_path


def selftest(series, name, share, **options):
    kernel = kernels.debian(series)
    vm.run(kernel, f"""
        export MODULE={kbuild.build(kernel).modules[0]}
        # libcryptsetup cannot read from 9p.
        mkdir /tmp/volumes
        (cd {volumes.made()}; cp da* de* ext4* key pas* plain-key-file /tmp/volumes)
        PATH=$PATH:/share:{volumes.tools()} VOLUMES=/tmp/volumes selftests/install/{name}
        """, share=share, **options).tap.check()


def test_rescue_on_devices_and_in_the_manual(tmp_path):
    page = "Documentation/recovery.rst"
    for section in RECOVERY:
        (tmp_path / section).write_text(docs.commands(page, section))
    # volumes.tools() runs the only other command on the page.
    assert docs.commands(page) == "make tools\n" + "".join(docs.commands(page, s) for s in RECOVERY)
    selftest("6.1", "rescue-devices.sh", tmp_path, modules=[])


def test_libkcapi_example(share):
    longest, nonce = 65536 - 48, DATA[-24:]
    sealed = nonce + aead.seal("kc-xaes", KEY, nonce, b"", DATA[:100])
    for name, content in {"key": KEY, "data": DATA, "from-model": sealed,
                          "forged": sealed[:30] + bytes([sealed[30] ^ 1]) + sealed[31:]}.items():
        (share / name).write_bytes(content)
    vm.run(kernels.debian("6.12"), f"""
        cd /share
        for size in 0 100 {longest}; do
            head -c $size data | ./kcapi-example seal key >sealed-$size
            ./kcapi-example open key <sealed-$size >opened-$size
        done
        head -c 100 data | ./kcapi-example seal key >again
        ./kcapi-example open key <from-model >opened
        for size in 64 4096 65536; do
            head -c $size data | ./kcapi-example encrypt key 4294967304 >sector-$size
            ./kcapi-example decrypt key 4294967304 <sector-$size >decrypted-$size
        done
        refuse() {{ if ./kcapi-example "$@" >>leaked 2>>refusals; then exit 1; fi; }}
        refuse seal key < <(head -c {longest + 1} data)
        refuse encrypt key 0 < <(head -c 65537 data)
        refuse encrypt key 0 < <(head -c 63 data)
        refuse encrypt key -1 < <(head -c 64 data)
        refuse open key <forged
        refuse open key < <(head -c 72 data)
        refuse seal data </dev/null
        """, share=share)

    def read(name):
        return (share / name).read_bytes()

    for size in (0, 100, longest):
        sealed = read(f"sealed-{size}")
        assert aead.unseal("kc-xaes", KEY, sealed[:24], b"", sealed[24:]) == DATA[:size]
        assert read(f"opened-{size}") == DATA[:size]
    assert read("again")[:24] != read("sealed-100")[:24]
    assert read("opened") == DATA[:100]
    for size in (64, 4096, 65536):
        tweak = (4294967304).to_bytes(32, "little")
        assert read(f"sector-{size}") == gem.encrypt("daryainoor", KEY, tweak, DATA[:size])
        assert read(f"decrypted-{size}") == DATA[:size]
    assert read("leaked") == b""
    reasons = ["too long", "too long", "too short", "not a sector's", "damaged", "damaged",
               "key is too long"]
    for reason, line in zip(reasons, read("refusals").decode().splitlines(), strict=True):
        assert reason in line
