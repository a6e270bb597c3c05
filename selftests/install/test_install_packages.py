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
LATER = "9.9"
CLOSE_ROOT = "rm /usr/bin/dmsetup"  # the stand-in that shows it open
SHRINK_INSTALLED = f"(cd /usr/src/gemcrypt-*; rm Kbuild {system.SHRINK})"


@pytest.fixture
def work():
    with cache.scratch() as directory:
        yield directory


@pytest.fixture(scope="module")
def debian():
    """Return a system that got the packages, and then a second kernel, whose module is empty."""
    with cache.scratch() as work, cache.progress("installing a second kernel"):
        debian = packaged.debian().copy(work / "root")
        # Forgetting the headers must stop the installation, and adding them must complete it.
        image, headers = system.SECOND_KERNEL.split()
        done = debian.attempt(f"apt-get install {image}")
        assert done.returncode and "cannot unlock: root" in done.stdout, done.stdout
        assert len(list(debian.root.glob("boot/initrd.img-*"))) == 1
        debian.run(f"{SHRINK_INSTALLED}; apt-get install {headers}")
        yield debian


@pytest.fixture
def copy(work):
    """Return a function that copies a system, and puts this tree's packages in its ~/new."""
    def make(original):
        result = original.copy(work / "root")
        (result.root / "root/new").mkdir()
        for package in packaged.debian().root.glob("root/gemcrypt/build/*.deb"):
            shutil.copy(package, result.root / "root/new")
        return result

    return make


def upgrade(change, version=LATER):
    """Return a script that installs gemcrypt-dkms as that version, with a change in its source."""
    old = VERSION.strip()
    return f"""
        rm -rf /tmp/package
        dpkg-deb -R new/gemcrypt-dkms_*.deb /tmp/package
        (
            cd /tmp/package
            rm DEBIAN/md5sums
            mv usr/src/gemcrypt-{old} source
            sed -i 's/{old}/{version}/g' DEBIAN/* source/VERSION source/packaging/dkms/*
            mv source usr/src/gemcrypt-{version}
            cd usr/src/gemcrypt-{version}
            {change}
        )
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


def test_boots_from_daryainoor():
    debian = packaged.debian()
    screen = boot.from_daryainoor(debian, debian.kernels[0], boot.UNDER_SYSTEMD, """
        rm /etc/crypttab
        . /usr/share/gemcrypt/functions.sh
        echo "needed to boot: $(gemcrypt_boot_volumes)"
        """)
    assert "needed to boot: root\n" in screen


@pytest.mark.slow
def test_second_kernel_boots(copy):
    debian = copy(packaged.debian())
    debian.run(f"apt-get install {system.SECOND_KERNEL}")
    first, second = debian.kernels
    assert "with the back end aesni" in boot.from_daryainoor(debian, second, boot.AS_INIT, f"""
        rm /boot/*-{first}  # to check only one kernel
        {docs.commands(PAGE, "Before each reboot")}""")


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
                                  "absent /dev/vdc none luks\n",
                  "etc/gemcrypttab": "twice /dev/vdd none noauto\ntwice /dev/vdd none initramfs\n"})
    output = debian.run(update)
    assert "gemcrypt-volume" not in debian.run(f"lsinitramfs /boot/initrd.img-{release}")
    assert "has no gemcrypt module" in output and "whether the volume absent" in output


def test_upgrade_and_removal(debian, copy):
    debian = copy(debian)
    first, second = debian.kernels
    old = debian.modules()
    debian.run("rm /usr/src/gemcrypt-*/gemcrypt.c")  # the empty module's source is in no package
    assert_fails_harmlessly(debian, upgrade(system.BREAK),
                            f"the installation failed for Linux {first} {second}.")
    debian.run(f"update-initramfs -u -k {first}")
    assert debian.module_in_initramfs(first) == old[first]

    # DKMS would not notice that it had copied only part of the module.
    debian.run(f"mv /lib/modules/{second}/build /tmp/headers")
    full = f"/usr/lib/modules/{first}/updates/dkms"
    assert_fails_harmlessly(debian, f"echo >{full}/ballast{upgrade(system.SHRINK)}", "is damaged",
                            small={full: 4096})
    assert "could not be rebuilt" in debian.attempt_with_full_boot("dpkg --configure -a")

    # Left to itself, DKMS would see only to the newest kernel.
    debian.run("dpkg --configure -a")
    new = debian.modules()
    assert new[first].startswith(LATER) and new[first] == debian.module_in_initramfs(first)
    assert new[second] == old[second]

    # The kernel without headers moves on when they arrive.
    debian.run(f"mv /tmp/headers /lib/modules/{second}/build; dkms autoinstall -k {second}")
    module = debian.module_in_initramfs(second)
    assert module.startswith(LATER) and module == debian.modules()[second]
    assert not list(debian.root.glob("usr/lib/modules/*/extra"))

    assert_fails_harmlessly(debian, "dpkg --remove gemcrypt-tools gemcrypt-dkms",
                            "for the volumes: root\n")
    debian.run(f"gemcrypt-check --version; {CLOSE_ROOT}")
    debian.write({"etc/gemcrypttab": "data /dev/vdb none noauto\n"})
    for package in ("gemcrypt-dkms", "gemcrypt-tools"):
        assert_fails_harmlessly(debian, f"dpkg --remove {package}", "for the volumes: data\n")
        assert_fails_harmlessly(debian, f"dpkg --remove {package}", "there is no telling",
                                small={f"/usr/libexec/{package}": 4096})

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


@pytest.mark.slow
def test_upgrade_that_cannot_unpack(debian, copy):
    debian = copy(debian)
    done = debian.attempt(upgrade("install -D VERSION ../../bin/env"))
    assert done.returncode and "trying to overwrite" in done.stdout, done.stdout
    for release, module in debian.modules().items():
        assert module.startswith(VERSION) and module == debian.module_in_initramfs(release)
    assert debian.run("dkms status").count(": installed\n") == 2


@pytest.mark.slow
def test_boots_after_a_failed_upgrade(copy):
    debian = copy(packaged.debian())
    (release,) = debian.kernels
    done = debian.attempt(f"rm /boot/initrd.img-{release}\n{upgrade(system.BREAK)}")
    assert done.returncode and "the installation failed" in done.stdout, done.stdout
    debian.run(f"update-initramfs -c -k {release}")
    assert f"gemcrypt {VERSION}" in boot.from_daryainoor(
        debian, release, boot.AS_INIT, "echo gemcrypt $(cat /sys/module/gemcrypt/version)")


@pytest.mark.slow
def test_upgrade_and_back(debian, copy):
    debian = copy(debian)
    for version in LATER, VERSION.strip():
        debian.run(f"{upgrade(system.SHRINK, version)}; gemcrypt-check")
        for release, module in debian.modules().items():
            assert module.startswith(version) and module == debian.module_in_initramfs(release)


@pytest.mark.slow
def test_upgrade_with_a_volume_mounted(copy, work, monkeypatch):
    monkeypatch.setattr(boot, "TIMEOUT", 2400)
    earlier = f"sed -i '1s/{VERSION.strip()}/0.9/' VERSION debian/changelog"
    debian = copy(packaged.debian(change=earlier))
    # An emulated CPU would take many minutes to compile the module.
    [module] = packaged.debian().root.glob("usr/lib/modules/*/updates/dkms/gemcrypt.ko")
    shutil.copy(module, debian.root / "root")
    debian.write({"etc/crypttab": "",
                  "etc/dkms/gemcrypt.conf": 'MAKE[0]="cp /root/gemcrypt.ko ."\nCLEAN=true\n'})
    debian.run(f"{CLOSE_ROOT}; update-initramfs -u")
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

        dpkg -i /root/new/gemcrypt-{dkms,tools}_*.deb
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
    assert "0.9: /dev/mapper/data has one\n" in screen, screen
    assert screen.count(f"{new}: /dev/mapper/data has one two\n") == 2, screen
    assert f"module {new}, " in screen and "Tokens:\n  31: gemcrypt" in screen, screen


@pytest.mark.slow
def test_guards_cover_gemcrypt_volume_in_the_initramfs(copy):
    debian = copy(packaged.debian())
    (release,) = debian.kernels
    image = f"/boot/initrd.img-{release}"
    shutil.copy(volumes.made() / "root", debian.root / "srv/root")
    luks.edit(debian.root / "srv/root", "segments.0.encryption", "aes-kcxaes-random")
    debian.write({"etc/crypttab": "", "etc/gemcrypttab": "root /srv/root none initramfs\n"})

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
    health, initramfs = lacking()
    assert health == "the health of the volumes was not checked"
    assert initramfs.startswith("the installed gemcrypt-volume, ")
    assert_fails_harmlessly(debian, "update-initramfs -u", "missing or does not run")
    debian.run("cp --remove-destination /bin/true /usr/sbin/gemcrypt-volume")
    for package in "gemcrypt-dkms", "gemcrypt-tools":
        for command in "update-initramfs -u", f"dracut --force {image} {release}":
            assert_fails_harmlessly(debian, command, "there is no telling",
                                    small={f"/usr/libexec/{package}": 4096})
