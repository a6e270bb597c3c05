# SPDX-License-Identifier: GPL-2.0-only
"""A KC-XAES root with nobody at the console: unlocked over SSH, or by another password agent."""

import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab import cache, docs
from lab.apt import Apt
from lab.host import run, tool
from shared import boot, packaged, volumes

from . import sealed_root

pytestmark = pytest.mark.slow

PAGE = "Documentation/boot.rst"
NEVER = re.compile("(?!)")


def with_dropbear(work):
    debian = packaged.debian().copy(work / "system")
    (release,) = debian.kernels

    def fetch(out):
        Apt().download(["dropbear-initramfs"], out, closure=True)
        with cache.scratch() as tree:
            # The system was installed without drivers for networks.
            Apt().unpack([f"linux-image-{release}"], tree)
            for name in ("virtio_net", "net_failover", "failover"):
                shutil.copy(next(tree.glob(f"usr/lib/modules/*/kernel/**/{name}.ko")), out)

    files = cache.fixture("dropbear", [release], fetch)
    run(["cp", "-ln", *files.glob("*.deb"), debian.root / "var/cache/apt/archives"])
    run(["cp", *files.glob("*.ko"), debian.root / f"usr/lib/modules/{release}/kernel"])
    run([tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", work / "id"])
    debian.write({"etc/gemcrypttab": sealed_root.TABLE, "etc/crypttab": "",
                  "etc/initramfs-tools/modules": "virtio_net\n",
                  "root/id.pub": (work / "id.pub").read_text()})
    debian.run(f"depmod {release}; PUBLIC_KEY=id.pub\n{docs.commands(PAGE, 'Unlocking over SSH')}")
    return debian, release


@pytest.mark.parametrize("terminal", [False, True], ids=["pipe", "terminal"])
def test_cryptroot_unlock(terminal):
    with cache.scratch() as work, ThreadPoolExecutor() as pool:
        debian, release = with_dropbear(work)
        disk = sealed_root.kcxaes_disk(
            boot.plain_disk(debian, "findmnt -no SOURCE /", work / "plain"), work / "root")
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
        machine = boot.machine(
            debian, release, disk,
            f"root=/dev/mapper/root ip=10.0.2.15::10.0.2.2:255.255.255.0 {boot.AS_INIT}")
        console = pool.submit(boot.converse, [
            *machine, "-device", "virtio-net-pci,netdev=net,romfile=",
            "-netdev", f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:22"], NEVER, [])
        ssh = [tool("ssh"), "-F", "none", "-i", work / "id", "-p", str(port), "-o", "BatchMode=yes",
               "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
               "-o", "ConnectTimeout=20", "root@127.0.0.1"]

        def remotely(command, stdin=b""):
            return subprocess.run([*ssh, command], input=stdin, capture_output=True, check=False)

        while remotely("true").returncode:
            assert not console.done(), console.result()
            time.sleep(1)
        if terminal:
            screen = boot.converse([*ssh, "-tt", "cryptroot-unlock"], boot.PROMPT,
                                   [b"wrong\n"] * 4 + [volumes.PASSPHRASE + b"\n"])
            assert screen.count("wrong passphrase") == 4 and "root is open" in screen, screen
            assert volumes.PASSPHRASE.decode() not in screen
        else:
            while b"Try again later" in (done := remotely("cryptroot-unlock", b"wrong")).stderr:
                time.sleep(1)
            assert done.returncode == 2 and b"wrong passphrase" in done.stderr, done.stderr
            done = remotely("cryptroot-unlock", volumes.PASSPHRASE)
            assert done.returncode == 0 and b"root is open" in done.stderr, done.stderr
        assert "\n/dev/mapper/root\n" in console.result(), console.result()


def test_another_agent_under_dracut():
    """A debug shell stands for the SSH session, and the console's own agent is off."""
    debian = sealed_root.with_dracut()
    (release,) = debian.kernels
    with cache.scratch() as work:
        disk = sealed_root.kcxaes_disk(
            boot.plain_disk(debian, "findmnt -no SOURCE /", work / "plain"), work / "root")
        screen = boot.converse(
            boot.machine(debian, release, disk,
                         f"root=/dev/mapper/root {boot.AS_INIT} rd.systemd.debug_shell=ttyS0 "
                         "rd.systemd.mask=systemd-ask-password-console.path"),
            re.compile(rf"sh-[\d.]+# |{boot.PROMPT.pattern}"),
            [b"systemd-tty-ask-password-agent --watch\n", b"wrong\n", volumes.PASSPHRASE + b"\n"])
    assert "That was wrong. Please enter passphrase for disk root" in screen, screen
    assert "/dev/mapper/root\n" in screen, screen
