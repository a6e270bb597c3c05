# SPDX-License-Identifier: GPL-2.0-only
"""A whole Debian 12 system, in which packages are built and installed at native speed.

Commands run in a sandbox that has no network and none of the host's devices, and cannot load
a module.  Its /proc and /sys describe the guest that the system will boot as.
"""

import os
import shlex
import shutil
import stat
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import cache
from .apt import Apt
from .host import CHECKOUT, LabError, Missing, declared, run, tail, tool

UUID = "0b0075ed-9e3c-4a41-8d5c-6c1f2a7d0001"
CIPHER = "capi:daryainoor(aes)-plain64"
SECOND_KERNEL = "linux-image-6.12-amd64 linux-headers-6.12-amd64"
SHARED = ("usr", "var/cache/apt", "var/lib/apt/lists", "var/lib/dpkg/info")

# depmod reads every module at each step of an installation, so leave out what no guest has.
DPKG_OPTIONS = [
    "force-unsafe-io", "path-exclude=/usr/share/locale/*",
    *(option for top in ("/lib/modules/*/kernel", "/usr/lib/modules/*/kernel") for option in (
        *(f"path-exclude={top}/{name}/*.ko*" for name in ("drivers", "fs", "net", "sound")),
        *(f"path-include={top}/{name}" for name in (
            "drivers/md/dm-*", "drivers/dax/*", "drivers/virtio/*", "drivers/block/virtio*",
            "drivers/block/loop*", "fs/ext4/*", "fs/jbd2/*", "fs/mbcache*", "fs/efivarfs/*",
            "fs/autofs/*"))))]

SETTINGS = {
    "etc/crypttab": f"root UUID={UUID} none luks,initramfs\n",
    "etc/fstab": "/dev/mapper/root / ext4 defaults 0 0\n",
    "etc/initramfs-tools/conf.d/guest": "MODULES=dep\nRESUME=none\nFSTYPE=ext4\n",
}

# These exist only in the sandbox.  The CPU lists no AES instructions, so that an accelerated
# driver reaches an initramfs through our hooks or not at all.
DISK = "sys/devices/virtio0/block/vda"
STAND_INS = {
    "proc/cmdline": "",
    "proc/cpuinfo": "",
    "proc/modules": "",
    "proc/mounts": "/proc/disk / ext4 rw 0 0\n",
    "proc/swaps": "",
    "sys/bus/virtio/uevent": "",
    "sys/devices/virtio0/modalias": "virtio:d00000002v00001AF4\n",
    f"{DISK}/dev": "240:0\n",
    f"{DISK}/uevent": "DEVNAME=vda\n",
    "usr/bin/dmsetup": f"#!/bin/sh\necho 'root: 0 8 crypt {CIPHER} 00 0 240:0 0'\n",
    "usr/bin/sudo": '#!/bin/sh\nexec env "$@"\n',
}

# Host-only is the mode that leaves modules out, but the sandbox has no disk for it to detect.
# dracut sets its own PATH, in which the real dmsetup would come before the stand-in.
DRACUT = {
    "etc/dracut.conf.d/guest.conf": """\
hostonly=yes
hostonly_cmdline=no
early_microcode=no
compress="zstd -1"
add_dracutmodules+=" crypt "
add_drivers+=" virtio_pci virtio_blk ext4 "
install_items+=" /etc/systemd/system.conf "
dmsetup() { /usr/bin/dmsetup "$@"; }
""",
    "etc/systemd/system.conf": "[Manager]\nDefaultDeviceTimeoutSec=600\n",
}

# Run in a copy of the module's source, these make one that builds at once, and one that cannot.
SHRINK = """
    echo 'obj-m := gemcrypt.o' >Kbuild
    printf '#include <linux/module.h>\\nMODULE_LICENSE("GPL");\\nMODULE_VERSION("%s");\\n' \\
        "$(cat VERSION)" >gemcrypt.c
"""
BREAK = "echo 'obj-m := absent.o' >Kbuild\n"


@dataclass(frozen=True)
class System:
    root: Path

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)  # it may be a link into the cache
            path.write_text(text)
            path.chmod(0o755 if text.startswith("#!") else 0o644)

    def attempt(self, script: str,
                small: Mapping[str, int] | None = None) -> subprocess.CompletedProcess[str]:
        """Run a script as root, in root's home.  Its stderr joins its stdout.

        small names directories that are, for this script, empty file systems of so many bytes.
        """
        mounts = [word for path, size in (small or {}).items()
                  for word in ("--size", str(size), "--tmpfs", path)]
        return subprocess.run(
            [tool("bwrap"), "--die-with-parent", "--unshare-net", "--unshare-pid", "--unshare-ipc",
             "--unshare-uts", "--cap-drop", "CAP_SYS_MODULE", "--cap-drop", "CAP_SYS_ADMIN",
             "--cap-drop", "CAP_MKNOD", "--bind", self.root, "/", "--dev", "/dev",
             "--proc", "/proc/real", *mounts, "--chdir", "/root",
             "bash", "-eu", "-o", "pipefail", "-c", script],
            env={"PATH": "/usr/local/sbin:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin",
                 "HOME": "/root", "LC_ALL": "C.UTF-8", "DEBIAN_FRONTEND": "noninteractive"},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, errors="replace", check=False)

    def run(self, script: str) -> str:
        done = self.attempt(script)
        if done.returncode:
            raise LabError(f"{script}\nexited with {done.returncode}:\n{tail(done.stdout)}")
        return done.stdout

    def copy(self, root: Path) -> "System":
        """Copy the system.  dpkg replaces files and never rewrites them, so most can be links."""
        root.mkdir()
        run(["cp", "-al", "--parents", *SHARED, root], self.root)
        run(["cp", "-a", "--no-clobber", ".", root], self.root)
        for lock in root.glob("var/*/apt/*/lock"):
            lock.unlink()
        return System(root)

    @property
    def kernels(self) -> list[str]:
        """Return the releases that are installed, oldest first."""
        return self.run("linux-version list | linux-version sort").split()

    def clone_checkout(self) -> None:
        """Commit the checkout as it stands to a repository, and clone that as ~/gemcrypt."""
        shutil.copytree(CHECKOUT, self.root / "srv/gemcrypt", symlinks=True,
                        ignore=shutil.ignore_patterns(".git", "build"))
        self.run("""
            git init -q /srv/gemcrypt
            git -C /srv/gemcrypt add -A
            git -C /srv/gemcrypt -c user.name=test -c user.email=test@localhost commit -qm test
            git clone -q file:///srv/gemcrypt""")

    def use_dracut(self) -> None:
        """Replace initramfs-tools."""
        self.write(DRACUT)
        self.run("apt-get install dracut initramfs-tools-core-")

    def modules(self) -> dict[str, str]:
        """Return the version and digest of the module that modprobe finds for each kernel."""
        return {release: self.run(f"""
            modinfo -k {release} -F version gemcrypt
            xz -dcf "$(modinfo -k {release} -n gemcrypt)" | sha256sum""")
            for release in self.kernels}

    def module_in_initramfs(self, release: str) -> str:
        """Return the same for the only copy in a kernel's initramfs."""
        return self.run(f"""
            cd "$(mktemp -d -p /dev/shm)"
            image=/boot/initrd.img-{release}
            if command -v unmkinitramfs >/dev/null; then unmkinitramfs $image .
            else lsinitrd --unpack $image; fi
            modinfo -b . -k {release} -F version gemcrypt
            xz -dcf $(find . -name 'gemcrypt.ko*') | sha256sum""")

    def attempt_with_full_boot(self, script: str) -> str:
        """Run a script that must fail and change no initramfs, and return its output."""
        self.run("cp -a /boot /tmp/boot")
        done = self.attempt(f"""
            cp -a /tmp/boot/. /boot
            cat /dev/zero >/boot/ballast 2>/dev/null || truncate -s -64K /boot/ballast
            if bash -e -c {shlex.quote(script)}; then exit 1; fi
            diff -r -x ballast -x '*.dpkg-bak' /tmp/boot /boot""", small={"/boot": 128 << 20})
        self.run("rm -r /tmp/boot")
        if done.returncode:
            raise LabError(f"{script}\nsucceeded, or changed /boot:\n{tail(done.stdout)}")
        return done.stdout

    def traces(self) -> list[str]:
        """Return every file named for gemcrypt outside the clone, those in an initramfs too."""
        return self.run("""
            find /boot /etc /usr /var -ipath '*gemcrypt*'
            for image in /boot/initrd.img-*; do
                "$(command -v lsinitramfs || command -v lsinitrd)" "$image"
            done >/tmp/listing
            grep -q ext4 /tmp/listing
            grep -r gemcrypt /tmp/listing /lib/modules/*/modules.dep || true""").splitlines()


def _furnish(system: System) -> None:
    system.write(SETTINGS | STAND_INS)
    (system.root / "var/lib/man-db/auto-update").unlink(missing_ok=True)
    (system.root / "proc/self").symlink_to("real/self")
    (system.root / DISK / "slaves").mkdir()
    (system.root / "sys/dev/block").mkdir(parents=True)
    (system.root / "sys/dev/block/240:0").symlink_to(f"/{DISK}")
    # MODULES=dep wants to see a block device.  No driver has this number, and the sandbox's
    # mount forbids opening it.
    os.mknod(system.root / "proc/disk", stat.S_IFBLK, os.makedev(240, 0))


def bootstrap(suite: str, packages: list[str], downloads: Sequence[str] = (),
              security: bool = True) -> System:
    """Return a system with these packages, and more that are only downloaded.  Use a copy."""
    if os.geteuid():
        raise Missing("installing packages in a chroot needs root")

    def build(out: Path) -> None:
        system = System(out / "root")
        sources = [line for line in Apt(suite).sources() if security or f" {suite} " in line]
        run(["unshare", "--mount", "mmdebstrap", "--mode=root", "--variant=apt",
             f"--include={','.join(packages)}", *(f"--dpkgopt={line}" for line in DPKG_OPTIONS),
             '--aptopt=APT::Get::Assume-Yes "true"', '--aptopt=APT::Install-Recommends "false"',
             "--skip=cleanup/apt", '--customize-hook=rm -f "$1"/var/cache/apt/archives/*.deb',
             "--customize-hook=APT_CONFIG=$MMDEBSTRAP_APT_CONFIG "
             f"apt-get install --download-only {' '.join(downloads)}",
             suite, system.root, *sources], env={"INITRD": "No"})
        _furnish(system)
        system.run("update-initramfs -c -k all")

    inputs = [*packages, *downloads, *DPKG_OPTIONS, repr(SETTINGS), repr(STAND_INS)]
    name = "system" if suite == "bookworm" else f"system-{suite}"
    return System(cache.fixture(name, inputs, build, f"installing Debian {suite}") / "root")


def debian() -> System:
    """Return Debian 12 with Linux 6.1, and SECOND_KERNEL and dracut downloaded.  Use a copy."""
    return bootstrap("bookworm", declared("system"), [SECOND_KERNEL, "dracut"])


def with_dracut() -> System:
    """Return the same with dracut in place of initramfs-tools.  Use a copy."""
    base = debian()
    return System(cache.fixture("system-dracut", [str(base.root), repr(DRACUT)],
                                lambda out: base.copy(out / "root").use_dracut()) / "root")
