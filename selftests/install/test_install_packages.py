# SPDX-License-Identifier: GPL-2.0-only
"""The manual's route through Debian packages, with initramfs-tools, from "make deb" to a boot."""

import shutil

import pytest

from lab import cache, docs, system
from lab.guest import blank_disk
from lab.host import CHECKOUT
from shared import boot, check, luks, packaged, volumes

pytestmark = pytest.mark.xdist_group("packages")

PAGE = "Documentation/install.rst"
VERSION = (CHECKOUT / "VERSION").read_text()
CLOSE_ROOT = "rm /usr/bin/dmsetup"  # the stand-in that shows it open
ROOT = "root=/dev/mapper/root"


@pytest.fixture(scope="module")
def work():
    with cache.scratch() as directory:
        yield directory


@pytest.fixture(scope="module")
def debian(work):
    """Return a system that got the packages, and then a second kernel."""
    debian = packaged.debian().copy(work / "root")
    with cache.progress("installing a second kernel"):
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
            rm /boot/*-{debian.kernels[0]}  # to check only one kernel
            {docs.commands(PAGE, "Before each reboot")}
        else
            rm /etc/crypttab
            . /usr/share/gemcrypt/functions.sh
            echo "needed to boot: $(gemcrypt_boot_volumes)"
        fi""", work / "plain")
    return boot.encrypted_disk(plain, work / "encrypted")


@pytest.fixture
def copy(debian):
    """Return a function that copies a system, and puts the new packages in its ~/new."""
    with cache.scratch() as directory:
        def make(original):
            result = original.copy(directory / "root")
            (result.root / "root/new").mkdir()
            for package in debian.root.glob("root/gemcrypt/build/*.deb"):
                shutil.copy(package, result.root / "root/new")
            return result

        yield make


def altered(change):
    """Return a script that installs gemcrypt-dkms with a change made in its /usr/src/gemcrypt-*."""
    return f"""
        rm -rf /tmp/package
        dpkg-deb -R new/gemcrypt-dkms_*.deb /tmp/package
        (cd /tmp/package/usr/src/gemcrypt-*; {change.strip()})
        dpkg-deb -Znone -b /tmp/package /tmp/altered.deb
        dpkg -i /tmp/altered.deb"""


def assert_fails_harmlessly(debian, script, message, small=None):
    """Each kernel must keep its module, and the initramfs that it had."""
    def state():
        return debian.modules(), debian.run("sha256sum /boot/*")

    before = state()
    done = debian.attempt(script, small)
    assert done.returncode and message in done.stdout, done.stdout
    assert state() == before


def test_lintian_is_silent(debian):
    assert debian.run("lintian --allow-root --fail-on error,warning gemcrypt/build/*.deb") == ""


def test_rescue_files_and_its_libraries_stay_apart(copy):
    debian = copy(packaged.debian())
    others = debian.run("""
        dpkg -L gemcrypt-tools gemcrypt-dkms
        dpkg-query -W -f '${Depends}\\n' gemcrypt-tools gemcrypt-dkms""")
    debian.run("""
        dpkg -i new/gemcrypt-rescue-files_*.deb
        test -s /usr/share/man/man1/gemcrypt-rescue-files.1.gz
        update-initramfs -u""")
    assert debian.run("gemcrypt-rescue-files --version") == f"gemcrypt-rescue-files {VERSION}"
    image = debian.run("lsinitramfs /boot/initrd.img-*")
    assert "libcryptsetup" in others and "libcryptsetup" in image
    for name in "rescue-files", "libarchive", "libprotobuf":
        assert name not in others and name not in image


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
                     "/aesni-intel.ko", "/sha512-ssse3.ko", "/authenc.ko"):
            assert text in found
        assert "/serpent" not in found  # as it would be without MODULES=dep


def test_boots_from_daryainoor(debian, disk):
    screen = boot.directly(debian, debian.kernels[0], disk, f"{ROOT} {boot.UNDER_SYSTEMD}")
    boot.assert_booted(screen, debian.kernels[0])
    assert "needed to boot: root\n" in screen


@pytest.mark.slow
def test_second_kernel_boots(debian, disk):
    screen = boot.directly(debian, debian.kernels[1], disk, f"{ROOT} {boot.AS_INIT}")
    boot.assert_booted(screen, debian.kernels[1])
    assert "with the back end aesni" in screen


def test_hook_keeps_the_old_image_rather_than_lock_out(debian, copy):
    debian = copy(debian)
    release = debian.kernels[0]
    update = f"update-initramfs -u -k {release}"
    debian.run(f"cp /boot/initrd.img-{release} /tmp/before; rm $(modinfo -k {release} -n gemcrypt)")

    debian.run(CLOSE_ROOT)
    debian.write({"etc/crypttab": f"swap /dev/vdb /dev/urandom swap,cipher={system.CIPHER}\n"})
    done = debian.attempt(update)
    assert done.returncode and "cannot unlock: swap\n" in done.stdout, done.stdout
    debian.run(f"cmp /boot/initrd.img-{release} /tmp/before")

    debian.write({"etc/crypttab": f"spare /dev/vdb none plain,noauto,cipher={system.CIPHER}\n"
                                  "absent /dev/vdc none luks\n"})
    output = debian.run(update)
    assert "has no gemcrypt module" in output and "whether the volume absent" in output


def test_failed_upgrade_and_removal(debian, copy):
    debian = copy(debian)
    assert_fails_harmlessly(debian, altered(system.BREAK), "the installation failed")
    # DKMS would not notice that it had copied only part of the module.
    full = {f"/usr/lib/modules/{release}/updates/dkms": 4096 for release in debian.kernels}
    fill = "".join(f"echo >{directory}/ballast\n" for directory in full)
    assert_fails_harmlessly(debian, fill + altered(system.SHRINK), "is damaged", small=full)

    # Left to itself, DKMS would see only to the newest kernel.
    before = debian.modules()
    debian.run("dpkg --configure -a")
    for release, module in debian.modules().items():
        assert before[release] != module == debian.module_in_initramfs(release)

    assert_fails_harmlessly(debian, "dpkg --remove gemcrypt-tools gemcrypt-dkms",
                            "for the volumes: root\n")
    debian.run(f"gemcrypt-check --version; {CLOSE_ROOT}")
    debian.write({"etc/gemcrypttab": "data /dev/vdb none noauto\n"})
    for package in ("gemcrypt-dkms", "gemcrypt-tools"):
        assert_fails_harmlessly(debian, f"dpkg --remove {package}", "for the volumes: data\n")

    # crypttab still names root, whose disk is absent.
    output = debian.run("rm /etc/gemcrypttab\n" + docs.commands(PAGE, "Removing the packages"))
    assert "cannot tell whether the volume root" in output
    assert debian.traces() == []


@pytest.mark.slow
def test_removal_under_dracut_and_what_the_guards_cannot_see_to(copy):
    debian = copy(packaged.debian())
    (release,) = debian.kernels
    debian.use_dracut()
    assert debian.module_in_initramfs(release) == debian.modules()[release]
    assert_fails_harmlessly(debian, "dpkg --remove gemcrypt-dkms", "for the volumes: root\n")

    unified = "/efi/EFI/Linux/debian.efi"
    debian.write({unified[1:]: "MZ\0.linux\0", "efi/EFI/BOOT/loader.efi": "MZ\0.text\0"})
    debian.run(f"""
        mkdir -p /lib/modules/{{5.4.0-9,9.9-board,9.9-own}}/kernel
        touch /boot/vmlinuz-{{5.4.0-9,9.9-own}}
        ln -s ../{release}/build /lib/modules/5.4.0-9/build
        echo CONFIG_CRYPTO_GEMCRYPT=y >/boot/config-9.9-own""")
    done = debian.attempt(f"dkms build gemcrypt/{VERSION.strip()} -k 5.4.0-9")
    assert done.returncode == 77 and "BUILD_EXCLUSIVE" in done.stdout, done.stdout
    output = debian.run("dpkg-reconfigure gemcrypt-dkms")
    for message in ("skipping Linux 5.4.0-9, which is older than 5.10", f"cannot rebuild {unified}",
                    "skipping Linux 9.9-own, which has its own", "no image of Linux 9.9-board"):
        assert message in output
    assert "loader.efi" not in output

    output = debian.run(f"{CLOSE_ROOT}; : >/etc/crypttab\n"
                        + docs.commands(PAGE, "Removing the packages"))
    assert f"cannot rebuild {unified}" in output and "no initramfs of Linux 9.9-own" in output
    debian.run("rm -r /lib/modules/{5.4.0-9,9.9-*}")
    assert debian.traces() == []


def test_upgrade_from_the_release(copy):
    debian = copy(system.released(packages=True))
    first, second = debian.kernels
    old = debian.modules()
    debian.run(f"mv /lib/modules/{second}/build /tmp/headers")

    assert_fails_harmlessly(debian, altered(system.BREAK), f"failed for Linux {first}.")
    debian.run(f"update-initramfs -u -k {first}")
    assert debian.module_in_initramfs(first) == old[first]

    assert "could not be rebuilt" in debian.attempt_with_full_boot("dpkg -i new/*.deb")
    debian.run("dpkg --configure -a")
    new = debian.modules()
    assert new[first].startswith(VERSION) and new[first] == debian.module_in_initramfs(first)
    assert new[second] == old[second]

    # The kernel without headers moves on when they arrive.
    debian.run(f"""
        cd /usr/src/gemcrypt-*
        rm Kbuild
        {system.SHRINK}
        mv /tmp/headers /lib/modules/{second}/build
        dkms autoinstall -k {second}""")
    assert debian.module_in_initramfs(second).startswith(VERSION)
    assert not list(debian.root.glob("usr/lib/modules/*/extra"))


@pytest.mark.slow
def test_upgrade_from_the_release_that_cannot_unpack(copy):
    debian = copy(system.released(packages=True))
    assert_fails_harmlessly(debian, altered("install -D VERSION ../../bin/env"),
                            "trying to overwrite")
    assert debian.run("dkms status") == "gemcrypt/1.0.0: added\n"


@pytest.mark.slow
def test_boots_after_a_failed_upgrade_from_the_release(copy):
    debian = copy(system.released(packages=True))
    first = debian.kernels[0]
    # With no initramfs to take the old module from, it must be built again.
    done = debian.attempt(f"rm /boot/initrd.img-{first}\n{altered(system.BREAK)}")
    assert done.returncode and "the installation failed" in done.stdout, done.stdout
    debian.run(f"update-initramfs -c -k {first}")

    script = f"{boot.REPORT}\necho gemcrypt $(cat /sys/module/gemcrypt/version)"
    with cache.scratch() as work:
        disk = boot.encrypted_disk(boot.plain_disk(debian, script, work / "plain"), work / "disk")
        for release in debian.kernels:
            screen = boot.directly(debian, release, disk, f"{ROOT} {boot.AS_INIT}")
            boot.assert_booted(screen, release)
            assert "gemcrypt 1.0.0\n" in screen


@pytest.mark.slow
def test_upgrade_from_the_release_and_back(copy):
    debian = copy(system.released(packages=True))
    for install, version in (("apt-get install ./new/*.deb", VERSION),
                             ("dpkg -i released/build/*.deb", "1.0.0\n")):
        debian.run(f"{install}; gemcrypt-check")
        for release, module in debian.modules().items():
            assert module.startswith(version) and module == debian.module_in_initramfs(release)


@pytest.mark.slow
def test_upgrade_from_1_1_with_a_volume_mounted(copy, monkeypatch):
    """The running system builds the module, so this takes many minutes."""
    monkeypatch.setattr(boot, "TIMEOUT", 2400)
    debian = copy(system.from_commit(volumes.RELEASE_1_1, "make deb; dpkg -i build/gemcrypt-*.deb"))
    debian.write({"etc/crypttab": "", "etc/initramfs-tools/conf.d/quick": "COMPRESSLEVEL=1\n"})
    debian.run(f"{CLOSE_ROOT}; update-initramfs -u")
    work = debian.root.parent
    plain = boot.plain_disk(debian, """
        state() {
            echo "$(gemcrypt-volume --version): $(findmnt -no SOURCE /srv) has $(cat /srv/note)"
        }
        printf secret >/etc/key
        gemcrypt-volume format -q --key-file /etc/key --pbkdf pbkdf2 \\
            --pbkdf-force-iterations 1000 /dev/vdb
        echo "data UUID=$(cryptsetup luksUUID /dev/vdb) /etc/key" >/etc/gemcrypttab
        echo "/dev/mapper/data /srv ext4 defaults 0 0" >/etc/fstab
        udevadm trigger --settle /dev/vdb
        systemctl daemon-reload
        systemctl start gemcrypt-volume@data
        mkfs.ext4 -q /dev/mapper/data
        systemctl start srv.mount
        exec 3>/srv/note
        printf one >&3
        state

        dpkg -i /root/new/gemcrypt-*.deb
        printf ' two' >&3
        exec 3>&-
        state
        gemcrypt-volume scrub data
        gemcrypt-check

        systemctl stop srv.mount gemcrypt-volume@data
        rmmod gemcrypt
        systemctl start srv.mount
        echo "module $(cat /sys/module/gemcrypt/version), $(state)"
        cryptsetup luksDump /dev/vdb | grep -A1 ^Tokens""", work / "plain", whole=True)
    screen = boot.directly(debian, debian.kernels[0], plain, f"root=/dev/vda {boot.UNDER_SYSTEMD}",
                           disks=[blank_disk(work / "data", 32)], passphrases=[])
    new = VERSION.strip()
    assert "1.1.0: /dev/mapper/data has one\n" in screen, screen
    assert screen.count(f"{new}: /dev/mapper/data has one two\n") == 2, screen
    assert f"module {new}, " in screen and "Tokens:\n  31: gemcrypt" in screen, screen


@pytest.mark.slow
def test_guards_cover_gemcrypt_volume_in_the_initramfs(copy):
    debian = copy(packaged.debian())
    (release,) = debian.kernels
    image = f"/boot/initrd.img-{release}"
    shutil.copy(volumes.made() / "root", debian.root / "srv/root")
    luks.edit(debian.root / "srv/root", "segments.0.encryption", "aes-kcxaes-random")
    debian.write({"etc/crypttab": "", "etc/gemcrypttab": "root /srv/root none initramfs\n",
                  "etc/initramfs-tools/conf.d/quick": "COMPRESSLEVEL=1\n"})

    def lacking():
        return [each.text.removeprefix(f"{release}: {image} lacks ")
                for each in check.findings(debian)]

    assert lacking() == ["gemcrypt-volume"]
    debian.run("dpkg -i new/gemcrypt-tools_*.deb")
    assert lacking() == []

    debian.write({"etc/gemcrypttab": "root /srv/root none initramfs,tries=9\n"})
    debian.run(f"""
        cd "$(mktemp -d)"; unmkinitramfs {image} .
        strip -R .comment usr/sbin/gemcrypt-volume
        find -name 'libgcc_s*' -delete -o -name 'libjson-c*' -delete
        find . | cpio --quiet -o -H newc | zstd -1 >{image}""")
    assert lacking() == ["libjson-c.so.5, libgcc_s.so.1, today's lines of /etc/gemcrypttab"]

    debian.write(system.DRACUT)
    assert_fails_harmlessly(debian, f"dracut --force --omit gemcrypt-volume {image} {release}",
                            "cannot unlock: root")
    debian.run("cp --remove-destination /bin/false /usr/sbin/gemcrypt-volume")
    assert lacking()[0].startswith("the installed gemcrypt-volume, ")
    assert_fails_harmlessly(debian, "update-initramfs -u", "missing or does not run")
