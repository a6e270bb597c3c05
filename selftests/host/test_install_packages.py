# SPDX-License-Identifier: GPL-2.0-only
"""The manual's route through Debian packages, with initramfs-tools, from "make deb" to a boot."""

import re

import pytest

from lab import cache, docs, system
from runners import boot

pytestmark = pytest.mark.xdist_group("packages")

PAGE = "Documentation/install.rst"
ROOT = "root=/dev/mapper/root"


@pytest.fixture(scope="module")
def work():
    with cache.scratch() as directory:
        yield directory


@pytest.fixture(scope="module")
def debian(work):
    """Return a system that got the packages, and then a second kernel."""
    debian = system.debian().copy(work / "root")
    with cache.progress("building and installing the packages, then a second kernel"):
        debian.clone_checkout()
        debian.run("cd gemcrypt\n" + docs.commands(PAGE, "Prerequisites")
                   + docs.commands(PAGE, "Debian packages"))
        # Forgetting the headers must stop the installation, and adding them must complete it.
        image, headers = system.SECOND_KERNEL.split()
        done = debian.attempt(f"apt-get install {image}")
        assert done.returncode and "cannot unlock: root" in done.stdout, done.stdout
        assert len(list(debian.root.glob("boot/initrd.img-*"))) == 1
        debian.run(f"apt-get install {headers}")
    return debian


@pytest.fixture(scope="module")
def disk(debian, work):
    """Return the system on an encrypted disk."""
    plain = boot.plain_disk(debian, f"""
        {boot.REPORT}
        if [ "$(uname -r)" = {debian.kernels[1]} ]; then
            rm /boot/vmlinuz-{debian.kernels[0]}  # to check only one kernel
            {docs.commands(PAGE, "Before each reboot")}
        else
            rm /etc/crypttab
            . /usr/share/gemcrypt/functions.sh
            echo "needed to boot: $(gemcrypt_boot_volumes)"
        fi""", work / "plain")
    return boot.encrypted_disk(plain, work / "encrypted")


@pytest.fixture
def tamper(debian):
    """Return a function that runs a script on the first kernel, whose files are then restored."""
    release = debian.kernels[0]
    saved = f"boot etc proc/keys sys usr/lib/modules/{release}"
    debian.run(f"cd /; touch proc/keys; tar -cf tmp/saved.tar {saved}")
    yield lambda script: debian.attempt(f"""
        kernel={release}
        module=/lib/modules/$kernel/updates/dkms/gemcrypt.ko
        image=/boot/initrd.img-$kernel
        in_image() (
            cd "$(mktemp -d)"
            unmkinitramfs $image .
            "$@"
            find . | cpio --quiet -o -H newc | zstd -1 >$image
        )
        put() {{ mkdir -p "${{1%/*}}"; echo "$2" >>"$1"; }}
        {script}""")
    debian.run(f"cd /; rm -r {saved}; tar -xf tmp/saved.tar")


def test_lintian_is_silent(debian):
    assert debian.run("lintian --allow-root --fail-on error,warning gemcrypt/build/*.deb") == ""


def test_each_kernel_has_a_signed_module_in_its_initramfs(debian):
    assert len(debian.kernels) == 2
    for release in debian.kernels:
        found = debian.run(f"""
            rm -rf /tmp/image
            unmkinitramfs /boot/initrd.img-{release} /tmp/image
            cd /tmp/image/usr/lib/modules/{release}
            cmp <(xz -dcf updates/dkms/*) <(xz -dcf /lib/modules/{release}/updates/dkms/*)
            modinfo -F vermagic updates/dkms/gemcrypt.ko*
            modinfo -F signer updates/dkms/gemcrypt.ko*
            find . -name '*.ko*'""")
        assert found.startswith(f"{release} ")
        for text in ("DKMS module signing key", "/dm-crypt.ko", "/dm-integrity.ko",
                     "/aesni-intel.ko", "/sha512-ssse3.ko"):
            assert text in found
        assert "/serpent" not in found  # as it would be without MODULES=dep


def test_boots_from_daryainoor(debian, disk):
    screen = boot.directly(debian, debian.kernels[0], disk, f"{ROOT} {boot.UNDER_SYSTEMD}")
    boot.assert_booted(screen, debian.kernels[0])
    assert "needed to boot: root\n" in screen


def test_second_kernel_boots(debian, disk):
    screen = boot.directly(debian, debian.kernels[1], disk, f"{ROOT} {boot.AS_INIT}")
    boot.assert_booted(screen, debian.kernels[1])
    assert "with the back end aesni" in screen


def test_check_is_content(tamper):
    done = tamper("""
        gemcrypt-check --quiet
        put /sys/module/module/parameters/sig_enforce Y
        put /proc/keys '1 I------ 1 perm 1f010000 0 0 asymmetri DKMS module signing key: 01: X509'
        gemcrypt-check --quiet
        gemcrypt-check --no-such-option 2>/dev/null || echo $?
        gemcrypt-check /absent 2>/dev/null || echo $?
        setpriv --reuid 65534 gemcrypt-check 2>/dev/null || echo $?""")
    assert (done.returncode, done.stdout) == (0, "2\n2\n2\n")


@pytest.mark.parametrize(("damage", "finding"), [
    ("rm $module; depmod $kernel", "the module is missing\n.*dkms autoinstall"),
    ("rm $module /lib/modules/$kernel/build; depmod $kernel", "missing\n.*linux-headers-6.1"),
    ("xz -dcf /lib/modules/6.12*/updates/dkms/gemcrypt.ko* >$module", "was built for 6.12"),
    ("strip -g $module", "initrd.* is not the installed one"),
    ("strip -g $module; put /boot/config-$kernel CONFIG_MODULE_SIG_FORCE=y", "is not signed"),
    ("put /sys/module/module/parameters/sig_enforce Y", "not enrolled, and module.sig_enforce"),
    ("put /sys/kernel/security/lockdown 'none [integrity]'", "not enrolled, and lockdown"),
    ("rm $image", "found no initramfs"),
    ("truncate -s 1M $image", "cannot unpack"),
    ("in_image rm .$module", "the module is not in /boot/initrd.*\n.*update-initramfs"),
    ("in_image find -name dm-integrity.ko -delete -o -name 'sha512*.ko' -delete",
     "lacks dm-integrity sha512"),
    ("in_image strip -g .$module", "lost its signature"),
    ("put /etc/modprobe.d/x.conf 'blacklist gemcrypt'", "configuration blocks the module"),
])
def test_check_finds(tamper, damage, finding):
    done = tamper(f"{damage}\nrm /boot/vmlinuz-6.12*\ngemcrypt-check --quiet")
    assert done.returncode == 1, done.stdout
    assert re.search(f"^PROBLEM .*{finding}", done.stdout, re.MULTILINE), done.stdout
    assert done.stdout.count("PROBLEM") == done.stdout.count("fix: ")


def test_hook_keeps_the_old_image_rather_than_lock_out(tamper):
    done = tamper("""
        cp $image /tmp/before
        rm $module
        depmod $kernel
        if update-initramfs -u -k $kernel; then exit 1; fi
        cmp $image /tmp/before
        echo 'now booting does not need it'
        : >/etc/crypttab
        update-initramfs -u -k $kernel""")
    assert done.returncode == 0, done.stdout
    assert re.search("cannot unlock: root\n.*does not need it\n.*has no gemcrypt module",
                     done.stdout, re.DOTALL)


def test_reinstall_and_removal(debian, work):
    debian = debian.copy(work / "copy")
    removal = docs.commands(PAGE, "Removing the packages")

    # As in an upgrade, DKMS drops every module.  Left to itself it would rebuild only the newest.
    debian.run("dpkg -i gemcrypt/build/gemcrypt-dkms_*.deb; gemcrypt-check")

    done = debian.attempt("dpkg --remove gemcrypt-dkms")
    assert done.returncode and "needs the module to boot" in done.stdout
    debian.run("gemcrypt-check")

    debian.run(f": >/etc/crypttab\n{removal}")
    assert debian.traces() == []
