# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-check on an installed system: each fault is found, and its fix, as printed, ends it.

test_check_in_guests.py has the running kernel, and shows that modprobe agrees about its lines.
"""

import json
import re
import shutil

import pytest

from lab import cache, source_kernels
from model import aead, gem
from shared import boot, check, luks, packaged, volumes
from shared.check import findings, follow

pytestmark = pytest.mark.xdist_group("check")

SECURE_BOOT = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
MOK_LIST = "MokListRT-605dab50-e046-4300-abb6-3dd810dd8b23"
CHANGEABLE = ("boot efi etc proc/cmdline proc/keys proc/mounts proc/sys srv sys "
              "usr/bin/dmsetup usr/lib/modprobe.d usr/lib/modules var/lib/dkms var/lib/shim-signed")
HELPERS = r"""
    kernel=$(ls /lib/modules)
    module=/lib/modules/$kernel/updates/dkms/gemcrypt.ko
    image=/boot/initrd.img-$kernel
    in_image() (
        cd "$(mktemp -d)"
        unmkinitramfs $image .
        "$@"
        find . | cpio --quiet -o -H newc | zstd -1 >$image
    )
    put() { mkdir -p "$(dirname "$1")"; printf "$2\n" >>"$1"; }
    unified() {
        mkdir -p "${1%/*}"
        printf %s "$2" >/tmp/cmdline
        objcopy -O pei-x86-64 -j .text --add-section .linux=/boot/vmlinuz-$kernel \
            --add-section .initrd=$image --add-section .cmdline=/tmp/cmdline \
            --set-section-flags=.{linux,initrd,cmdline}=data,alloc,load /bin/true "$1"
    }
"""


@pytest.fixture(scope="module")
def pristine():
    with cache.scratch() as work:
        debian = packaged.debian().copy(work / "root")
        shutil.copy(volumes.made() / "daryainoor-512", debian.root / "srv/root")
        debian.write({"etc/crypttab": "root /srv/root none luks,initramfs\n", "proc/keys": ""})
        # This initramfs is never booted.  A small one is quicker to make and to unpack.
        debian.run("""
            find /usr/share/initramfs-tools/hooks -type f ! -name cryptroot ! -name kmod \\
                ! -name 'gemcrypt*' -delete
            find /lib/modules/*/kernel -type d -empty -delete
            rm -rf /etc/ssl/certs
            update-initramfs -u""")
        debian.run(f"cd /; tar -cf saved.tar --ignore-failed-read {CHANGEABLE}")
        yield debian


@pytest.fixture
def debian(pristine):
    """Return the system, with a fresh copy of all that a test may change."""
    pristine.run(f"cd /; rm -rf {CHANGEABLE}; tar -xf saved.tar")
    return pristine


def do(debian, script):
    return debian.run(HELPERS + script)


def expect(debian, *patterns, level="PROBLEM", arguments="--quiet"):
    """Return the findings, which must be exactly one for each pattern."""
    found = findings(debian, arguments)
    assert len(found) == len(patterns), found
    for pattern in patterns:
        assert any(each.level == level and re.search(pattern, each.text) for each in found), found
    return found


def test_content_and_usage(debian):
    report = "\n".join(each.text for each in findings(debian, "") if each.level == "ok")
    for text in ("volume root: ", "no keyslot depends", "module at /", "has the module"):
        assert text in report
    expect(debian)
    assert debian.run("gemcrypt-check -h").startswith("Usage: gemcrypt-check ")
    assert debian.run("""
        gemcrypt-check --no-such-option 2>/dev/null || echo $?
        gemcrypt-check /absent 2>/dev/null || echo $?
        setpriv --reuid 65534 gemcrypt-check 2>/dev/null || echo $?""") == "2\n2\n2\n"


def test_no_verdict_without_gemcrypt_query(debian):
    done = debian.attempt("gemcrypt-check", small={"/usr/libexec/gemcrypt-tools": 4096})
    assert done.returncode == 2 and "gemcrypt-query failed" in done.stdout, done.stdout


def test_closed_standard_streams(debian):
    """The stand-in for blkid notes a closed stream, where the real one would open a disk."""
    debian.write({"etc/gemcrypttab": "gone /absent\n", "srv/bin/blkid": (
        '#!/bin/sh\n[ -e /proc/self/fd/0 -a -e /proc/self/fd/1 -a -e /proc/self/fd/2 ] ||\n'
        'touch /srv/closed\nexec /usr/sbin/blkid "$@"\n')})
    unsafe = header(debian, "a", "aes-kohinoor-null")
    assert debian.run(f"""
        rm /boot/*; sha256sum /srv/root {unsafe} >/tmp/sums
        PATH=/srv/bin:$PATH gemcrypt-check {unsafe} <&- >&- 2>&- || echo $?
        gemcrypt-check --version >&- && sha256sum --quiet -c /tmp/sums
        test ! -e /srv/closed""") == "1\n"


# The module and the initramfs

slow = pytest.mark.slow


@pytest.mark.parametrize(("damage", "finding"), [
    ("rm $module", "the module is missing"),
    ("rm $image; put /etc/initramfs-tools/update-initramfs.conf update_initramfs=no\n"
     "echo '#!/bin/sh' >/usr/bin/dmsetup; : >/etc/crypttab", "found no initramfs"),
    pytest.param("truncate -s 1M $image", "cannot unpack", marks=slow),
    pytest.param("in_image rm .$module", "the module is not in /boot/initrd", marks=slow),
    pytest.param("in_image strip -g .$module", "lost its signature", marks=slow),
    ("in_image put etc/modprobe.d/stale.conf 'blacklist gemcrypt'", "initrd.* blocks gemcrypt"),
    ("copy=/efi/0123/$kernel/initrd; mkdir -p ${copy%/*}; cp $image /tmp/good\n"
     "in_image rm .$module; mv $image $copy; mv /tmp/good $image", "the module is not in /efi/"),
])
def test_damage_is_found_and_mended(debian, damage, finding):
    do(debian, damage)
    follow(debian, expect(debian, finding))
    expect(debian)


@pytest.mark.parametrize(("damage", "finding", "fix"), [
    ("rm $module /lib/modules/$kernel/build", "the module is missing", "linux-headers-6.1"),
    ("strip -g $module", "is not the installed one", "update-initramfs"),
    ("truncate -s 1M $image", "cannot unpack", "update-initramfs"),
    (": >$image", "cannot unpack", "update-initramfs"),
    ("in_image strip -g .$module", "lost its signature", "strips"),
    ("in_image find -regex '.*/\\(authenc\\|dm-bufio\\|sha512-ssse3\\).ko' -delete",
     "lacks authenc dm-bufio sha512-ssse3$", "update-initramfs"),
    ("in_image rm usr/sbin/cryptsetup", "no cryptsetup to open root", "cryptsetup-initramfs"),
    ("rm /lib/modules/$kernel/kernel/drivers/md/dm-crypt.ko", "lacks dm_crypt", "reinstall"),
])
def test_damage_is_found(debian, damage, finding, fix):
    do(debian, damage)
    assert fix in expect(debian, finding)[0].fix


def test_module_for_another_kernel(debian):
    do(debian, "LC_ALL=C sed -i 's/vermagic=6/vermagic=5/' $module")
    follow(debian, expect(debian, "built for 5", "is not the installed one")[::-1])
    expect(debian)


@slow
def test_dracut_makes_a_missing_initramfs(debian):
    with cache.scratch() as work:
        debian = debian.copy(work / "root")
        debian.write({"etc/dracut.conf.d/guest.conf": 'compress="zstd -1"\nearly_microcode=no\n'
                                                      'add_dracutmodules+=" crypt "\n'})
        do(debian, "INITRD=No apt-get install dracut initramfs-tools-core-; rm -f $image")
        follow(debian, expect(debian, "found no initramfs"))
        expect(debian)


def test_unified_kernel_image(debian):
    good = "/efi/EFI/Linux/debian.efi"
    do(debian, f"""
        unified {good} quiet
        unified /efi/EFI/BOOT/BOOTX64.EFI module_blacklist=gemcrypt
        objcopy -O pei-x86-64 -j .text /bin/true /efi/EFI/BOOT/loader.efi
        in_image rm .$module
        unified '/boot/efi/EFI/Linux/an old one.efi' quiet
        rm /boot/vmlinuz-* $image""")
    expect(debian, "BOOTX64.EFI blocks gemcrypt", "the module is not in .*an old one.efi")
    do(debian, "rm -r /boot/efi /efi/EFI/BOOT/BOOTX64.EFI")
    assert any(f"{good} has the module" in each.text for each in findings(debian, ""))
    do(debian, f"truncate -s 1M {good}")
    assert any(each.level == "PROBLEM" and f"cannot inspect {good}" in each.text
               for each in findings(debian))


def test_unknown_layouts_are_not_passed_over(debian):
    do(debian, """
        mkdir -p /lib/modules/9.9-board/kernel
        echo other >/boot/vmlinuz-custom
        echo other >/boot/initramfs-custom.img
        cp $image $image.old-dkms; cp /boot/vmlinuz-$kernel /lib/modules/$kernel/vmlinuz
        mv /boot/vmlinuz-$kernel /boot/vmlinuz-linux; mv $image /boot/initramfs-linux.img""")
    expect(debian, "9.9-board: not checked", "vmlinuz-custom: not checked",
           "cannot inspect /boot/initramfs-custom.img", level="warning")


def test_rescue_image_is_left_alone(debian):
    do(debian, """
        cp /boot/vmlinuz-$kernel /boot/vmlinuz-0-rescue-0123; cp $image /tmp/good
        in_image rm .$module; mv $image /boot/initramfs-0-rescue-0123.img; mv /tmp/good $image""")
    (found,) = (each for each in findings(debian, "") if "0-rescue" in f"{each}")
    assert found.level == "note" and found.fix.startswith("leave it as it is")


def test_kernel_that_is_too_old(debian):
    do(debian, "mkdir -p /lib/modules/5.4.0-9/kernel; touch /boot/vmlinuz-5.4.0-9")
    expect(debian, "5.4.0-9: gemcrypt needs Linux 5.10")
    do(debian, "echo '#!/bin/sh' >/usr/bin/dmsetup; : >/etc/crypttab")
    expect(debian)


def test_kernel_without_the_fscrypt_modes(debian):
    """test_fscrypt.py shows that the real tool's policies look like these."""
    policies = debian.root / "srv/my disk/.fscrypt/policies"
    policies.mkdir(parents=True)
    debian.write({"proc/mounts": "/dev/vdb /srv/my\\040disk ext4 rw 0 0\n"})

    def policy(contents, names):
        (policies / "a").write_bytes(b"\n " + b"7f" * 16 + bytes(
            [0x12, 8, 8, 32, 0x10, contents, 0x18, names, 0x20, 2]))

    policy(1, 4)
    expect(debian)
    [image] = debian.root.glob("boot/vmlinuz-*")
    for modes in (113, 10), (1, 112):
        policy(*modes)
        expect(debian, "fscrypt lacks the GEM mode in /srv/my disk/.fscrypt/policies/a")
        image.write_text("Linux version 6.1")  # the real one takes seconds to decompress
    do(debian, "rm -r /srv/my*")
    debian.write({"etc/fscrypt.conf": '{"options": {"contents": 113}}'})
    expect(debian, "fscrypt lacks the GEM mode in /etc/fscrypt.conf")

    shutil.copy(source_kernels.debug().image, image)
    expect(debian)
    image.write_text("compressed in some other way")
    expect(debian, "cannot tell whether fscrypt", level="warning")


# Signatures

def held(debian, certificate):
    """Return the line that /proc/keys has for a certificate."""
    identifier = debian.run(f"openssl x509 -inform DER -in {certificate} -noout "
                            "-ext subjectKeyIdentifier").split()[-1].replace(":", "").lower()
    return check.KEY_LINE.format(name="DKMS module signing key", identifier=identifier)


@pytest.mark.parametrize("place", ["/var/lib/dkms/mok.pub", "/var/lib/shim-signed/mok/MOK.der",
                                   "/etc/own key.der"])
def test_key_to_enrol(debian, place):
    """Another key of the same name is enrolled, and is in the default place unless ours is."""
    do(debian, f"""
        put {SECURE_BOOT} '\\6\\0\\0\\0\\1'; truncate -s 5 {SECURE_BOOT}
        put /etc/dkms/framework.conf.d/own.conf 'mok_certificate="/etc/own key.der"'
        mv /var/lib/dkms/mok.pub /tmp/ours
        openssl req -x509 -key /var/lib/dkms/mok.key -subj '/CN=DKMS module signing key/' \
            -addext subjectKeyIdentifier=0123456789 -outform DER -out /tmp/other
        cp /tmp/other /var/lib/dkms/mok.pub
        install -D /tmp/ours '{place}'""")
    debian.write({"proc/keys": held(debian, "/tmp/other")})
    (found,) = expect(debian, "is not enrolled, and Secure Boot")
    argument = re.search("run: mokutil --import ([^;]*);", found.fix)[1]
    debian.write({"proc/keys": held(debian, argument)})
    expect(debian)


def test_certificate_that_only_the_firmware_has(debian):
    do(debian, "put /sys/module/module/parameters/sig_enforce Y\n"
               "mv /var/lib/dkms/mok.pub /tmp/ours")
    expect(debian, "found no certificate")
    debian.write({"proc/keys": held(debian, "/tmp/ours")})
    expect(debian, "found no certificate", level="warning")
    do(debian, f"put {SECURE_BOOT} '\\6\\0\\0\\0\\1'; truncate -s 5 {SECURE_BOOT}")
    (debian.root / SECURE_BOOT[1:]).with_name(MOK_LIST).write_bytes(
        b"\6\0\0\0" + check.signature_list((debian.root / "tmp/ours").read_bytes()))
    assert debian.run("EFIVARFS_PATH=/sys/firmware/efi/efivars/ gemcrypt-check --quiet") == ""


@pytest.mark.parametrize(("setting", "reason", "fix"), [
    ("put /sys/kernel/security/lockdown 'none [integrity]'", "lockdown", "boot without lockdown"),
    ("put /boot/loader/entries/a.conf 'options module.sig_enforce=1'", "module.sig_enforce",
     "boot without module.sig_enforce"),
    ("put /boot/config-$kernel CONFIG_MODULE_SIG_FORCE=y", "CONFIG_", "SYSTEM_TRUSTED_KEYS"),
])
def test_enrolment_is_not_advised_without_secure_boot(debian, setting, reason, fix):
    do(debian, setting)
    assert fix in expect(debian, f"not enrolled, and {reason}")[0].fix


@slow
def test_unsigned_module(debian):
    debian.write({"proc/keys": held(debian, "/var/lib/dkms/mok.pub")})
    do(debian, """put /sys/module/module/parameters/sig_enforce Y
                  strip -g $module /var/lib/dkms/gemcrypt/*/$kernel/*/module/*.ko""")
    follow(debian, expect(debian, "is not signed", "is not the installed one")[::-1])
    expect(debian)


# What keeps a module from loading

def blocked(debian):
    """Return (level, setting, module) for each finding of a blocked module, and the findings."""
    pattern = re.compile(r'"(.*?)".* blocks (\w+)')
    found = [each for each in findings(debian, "") if pattern.search(each.text)]
    return {(each.level, *pattern.search(each.text).groups()) for each in found}, found


def level(module):
    return "PROBLEM" if module in ("gemcrypt", "dm_mod", "dm_crypt", "cryptomgr") else "note"


def test_modprobe_configuration(debian):
    lines = list(check.MODPROBE_LINES)
    debian.write({
        "etc/modprobe.d/a.conf": "".join(f"  {line}\n".replace(" /", " \\\n\t/")
                                         for line in lines[1:]),
        "usr/lib/modprobe.d/vendor.conf": f"{lines[0]}\n",
        "usr/lib/modprobe.d/a.conf": "blacklist gemcrypt # hidden\n",
        "etc/modprobe.d/b.conf.disabled": "blacklist gemcrypt # not read\n"})
    seen, found = blocked(debian)
    assert seen == {(level(module), line.replace("-", "_"), module)
                    for line, module in check.MODPROBE_LINES.items() if module}
    follow(debian, found)
    assert blocked(debian) == (set(), [])


def test_install_line_counts_where_no_soft_dependency_overrides_it(debian):
    debian.write({"etc/modprobe.d/a.conf": "softdep gemcrypt pre: absent\n"
                                           "install gemcrypt /bin/false\n"})
    expect(debian, '"install gemcrypt /bin/false" .* blocks gemcrypt')
    assert do(debian, "modprobe -S $kernel --show-depends gemcrypt").endswith("/bin/false \n")


@pytest.mark.parametrize(("line", "expected"), [
    ("module_blacklist=gemcrypt", {"module_blacklist=gemcrypt": "gemcrypt"}),
    ('module-blacklist="x,dm_crypt,algif_aead,dm_bufio" "modprobe.blacklist=af_alg" fips=1 '
     "initcall_blacklist=cryptomgr_init,crypto_authenc_module_init,dm_init0 "
     "gemcrypt.long_messages=2 rd.driver.blacklist=dm-mod -- blacklist=gemcrypt",
     {"dm_crypt": "dm_crypt", "algif_aead": "algif_aead", "dm_bufio": "dm_integrity",
      "modprobe.blacklist=af_alg": "af_alg", "fips=1": "gemcrypt",
      "gemcrypt.long_messages=2": "gemcrypt",
      "cryptomgr_init": "cryptomgr", "crypto_authenc_module_init": "authenc",
      "rd.driver.blacklist=dm-mod": "dm_mod", "blacklist=gemcrypt": "gemcrypt"}),
    ('module_blacklist=gemcrypt module_blacklist=gemcrypt2,dm-crypt fips=0 nomodule=0 '
     'modprobe.blacklist=algif_aead,dm_crypt x="a fips=1" gemcrypt.impl=ce -- nomodule', {}),
])
def test_command_line(debian, line, expected):
    debian.write({"proc/cmdline": f"ro {line}\n"})
    seen, found = blocked(debian)
    assert seen == {(level(module), text, module) for text, module in expected.items()}
    follow(debian, found)
    assert blocked(debian) == (set(), [])


def test_next_boot_and_closed_kernel(debian):
    files = {"boot/grub/grub.cfg": "\tlinux\t/vmlinuz ro nomodule\n# linux /x fips=1\n",
             "efi/loader/entries/a.conf": "options sysctl.kernel.modules_disabled=1\n",
             "boot/extlinux/extlinux.conf": "  APPEND sysctl/kernel/modprobe=/bin/false\n",
             "boot/firmware/cmdline.txt": "fips=1\n", "boot/grub/grubenv": "kernelopts=fips=1\n"}
    debian.write(files | {"proc/sys/kernel/modules_disabled": "1\n",
                          "proc/sys/kernel/modprobe": "\n"})

    def sources():
        return sorted(match[1] for each in findings(debian)
                      if (match := re.search(r" in /(\S+) blocks gemcrypt", each.text)))

    assert sources() == sorted([*files, "proc/sys", "proc/sys"])
    do(debian, "mkdir -p /sys/module/gemcrypt")
    assert sources() == sorted(files)


def test_install_line_that_may_load(debian):
    debian.write({"etc/modprobe.d/a.conf": "install dm-crypt modprobe --ignore-install dm-crypt\n"})
    expect(debian, "cannot tell whether .* lets dm_crypt load", level="warning")


# Volumes

def header(debian, name, cipher, integrity=None):
    path = debian.root / "srv" / name
    path.write_bytes((debian.root / "srv/root").read_bytes()[:boot.HEADER_SIZE])
    luks.edit(path, "segments.0.encryption", cipher)
    if integrity:
        luks.edit(path, "segments.0.integrity",
                  {"type": integrity, "journal_encryption": "none", "journal_integrity": "none"})
    return f"/srv/{name}"


def test_open_volumes_in_every_spelling(debian):
    spellings = ["aes-daryainoor{}", "aes:4-kohinoor{}", "capi:daryainoor-aesni(aes-aesni){}",
                 "capi:authenc(hmac(sha256),daryainoor(aes)){}"]
    modes = {"-plain64": "ok", "-plain64be": "ok", "-benbi": "ok", "-random": "ok",
             "-plain64:x": "ok", "-plain": "warning", "": "PROBLEM", "-null": "PROBLEM",
             "-null:x-plain64": "PROBLEM", "-lmk": "PROBLEM", "-tcw": "PROBLEM"}
    expected = {spelling.format(mode): {level} for spelling in spellings
                for mode, level in modes.items()}
    expected |= {f"capi:{name}(aes)-null": {"PROBLEM"} for name in gem.NAMES}
    for name in aead.ALGORITHMS:
        expected |= {f"capi:{name}(aes)-random": {"ok"}, f"capi:{name}(aes)-plain64": {"PROBLEM"}}
    expected |= {"capi:xaes(aes)-plain64:x-random": {"PROBLEM"}, "capi:nc1disk(aes)": {"PROBLEM"},
                 "capi:kc-xaes-aesni(aes-aesni)-random:x": {"ok"}, "aes-cbc-null": set()}
    debian.write({"usr/bin/dmsetup": "#!/bin/sh\ncat /srv/table\n", "srv/table": "".join(
        f"v{n}: 0 8 crypt {cipher} 00 0 240:0 0\n" for n, cipher in enumerate(expected))})
    found = findings(debian, "")
    assert {cipher: {each.level for each in found if f": {cipher} " in f"{each.text} "}
            for cipher in expected} == expected


def test_closed_volumes(debian):
    given = {"aes-xaes-plain64": "aead", "nc1disk(aes)-plain64": "aead", "aes-nc1-null": "aead",
             "capi:daryainoor(aes)-null": None, "kohinoor(aes)-null": "hmac(sha256)"}
    paths = [header(debian, str(n), *item) for n, item in enumerate(given.items())]
    debian.write({"etc/crypttab": f"""
        a /dev/absent none header={header(debian, "pci-0:1f.2", "aes-kohinoor-null")}
        b /dev/absent /dev/urandom swap,cipher=aes-daryainoor-null
        c /srv/huge none plain,cipher=aes-daryainoor-plain
        """, "etc/gemcrypttab": f"d {header(debian, 'd', 'aes-kcxaes-plain64', 'aead')}\n"})
    debian.run("truncate -s 2049G /srv/huge")
    found = expect(debian, *map(re.escape, given), "pci-0:1f.2: aes-kohinoor-null", "volume b ",
                   "volume c .* 2 TiB apart", "/srv/d: aes-kcxaes-plain64",
                   arguments=f"--quiet {' '.join(paths)}")

    debian.run("rm /etc/crypttab /etc/gemcrypttab")
    for path, (cipher, integrity) in zip(paths, given.items(), strict=True):
        (mode,) = (re.search(r"IV mode (\w+)", each.fix)[1] for each in found
                   if each.text.startswith(f"{path}: "))
        header(debian, path[5:], f"{cipher.rpartition('-')[0]}-{mode}", integrity)
    expect(debian, arguments=f"--quiet {' '.join(paths)}")


def test_keyslot_without_encryption_and_inline_tags(debian):
    ours = [header(debian, "wide", "capi:daryainoor(aes)-plain64"),
            header(debian, "sealed", "aes-kcxaes-random", "aead")]
    other = header(debian, "xts", "aes-xts-plain64")
    for path, null in zip([*ours, other], ["cipher_null-ecb", "capi:ecb(cipher_null)-plain",
                                           "cipher_null-ecb"], strict=True):
        luks.edit(debian.root / path[1:], "keyslots.5.area.encryption", null)
    inline = header(debian, "inline", "nc1disk(aes)-random", "aead")
    luks.edit(debian.root / inline[1:], "config.requirements", {"mandatory": ["inline-hw-tags"]})
    found = findings(debian, f"--quiet {' '.join(ours)} {other} {inline}")
    assert [(each.level, each.text.split(":")[0]) for each in found] == [
        ("warning", inline), ("PROBLEM", "/srv/sealed"), ("PROBLEM", "/srv/wide")]
    assert "neither rescued nor imaged" in found[0].text
    assert all(re.search("keyslot 5 .* any passphrase", each.text) for each in found[1:])


def test_volume_that_cannot_be_inspected(debian):
    debian.write({"etc/crypttab": "gone UUID=1234 none luks\n",
                  "etc/gemcrypttab": "too /absent none nofail\n"})
    expect(debian, "volume gone: not checked", "volume too: not checked",
           "/etc/fstab: cannot read", level="warning", arguments="--quiet /etc/fstab")


def test_line_in_the_wrong_table(debian):
    debian.write({"etc/crypttab": f"data {header(debian, 'a', 'aes-kcxaes-random', 'aead')}\n"})
    assert "to /etc/gemcrypttab" in expect(debian, "cryptsetup cannot open")[0].fix
    debian.run("mv /etc/crypttab /etc/gemcrypttab")
    expect(debian)


@pytest.mark.parametrize(("cipher", "integrity", "needed"), [
    ("nc1disk(aes)-random", "aead", ["dm_integrity"]),
    ("daryainoor(aes)-random", "hmac(sha256)", ["dm_integrity", "authenc"]),
    ("aes-nc4-random", "aead", ["dm_integrity", "sha512_generic"]),
])
def test_a_volume_makes_its_modules_needed(debian, cipher, integrity, needed):
    debian.write({"proc/cmdline": "module_blacklist=dm_integrity,authenc,sha512_generic\n"})
    path = header(debian, "a", cipher, integrity)
    if "nc4" not in cipher:
        debian.write({"etc/crypttab": f"data {path} none luks\n"})
    expect(debian, *(f"blocks {name}$" for name in needed), arguments=f"--quiet {path}")


# The lines of gemcrypttab

GOOD_LINES = """
    spare /srv/data /etc/absent.key noauto
    one /srv/data /etc/passwd luks,keyfile-size=9,tries=0,timeout=5,nofail,headless=yes,key-slot=0
    two /srv/data k:LABEL=KEYS read-only,keyfile-timeout=5,_netdev
    late /dev/absent none noauto,x-systemd.device-timeout=5
    fast /srv/data - integrity-no-journal,same-cpu-crypt,submit-from-crypt-cpus,high-priority
    faster /srv/data none no-read-workqueue,perf-no_write_workqueue,tpm2-device=auto # a comment
"""
BAD_LINES = {
    "wide /srv/root": "wide: gemcrypt-volume cannot open capi:daryainoor",
    "keyless /srv/data /etc/absent.key": "keyless: its key file /etc/absent.key is missing",
    "relative /srv/data key": "relative: ignoring the key file 'key'",
    "trim /srv/data none discard": "trim: ignoring the option 'discard'",
    "count /srv/data none tries=many": "count: --tries: 'many'",
    "a*b /srv/data": r"'a\*b' is no valid name",
    "one /srv/data": "line .*: one is named twice",
    "short vdb": "line .*: the device must be an absolute path",
    "part /srv/data none keyfile-size=9": "part: ignoring the option .*has no key file",
    "lost UUID=1234": "lost: the boot would wait for UUID=1234",
    "both /srv/data": "both is in both",
}


def test_each_bad_line_is_a_problem(debian):
    debian.run("""
        truncate -s 2M /srv/data
        gemcrypt-volume format -q --key-file /etc/passwd --offset 2048 --pbkdf pbkdf2 \\
            --pbkdf-force-iterations 1000 /srv/data""")
    debian.write({"etc/crypttab": "both /srv/root none luks\n",
                  "etc/gemcrypttab": GOOD_LINES + "\n".join(BAD_LINES)})
    everything = findings(debian)
    assert any("spare: its key file" in each.text for each in everything if each.level == "warning")
    found = [each.text for each in everything if each.level == "PROBLEM"]
    assert len(found) == len(BAD_LINES), "\n".join(found)
    for pattern in BAD_LINES.values():
        assert any(re.search(pattern, text) for text in found), (pattern, found)


def test_json(debian):
    (debian.root / "etc/gemcrypttab").write_bytes(b'odd /dev/"\xff none\n')
    done = debian.attempt("gemcrypt-check --json")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and report["passed"] is False
    assert sorted((each["level"], each["finding"], each["fix"] or "") for each in report["findings"]
                  ) == sorted((each.level.lower(), each.text, each.fix)
                              for each in findings(debian, ""))
    assert any('/dev/"\ufffd' in each["finding"] for each in report["findings"])
    debian.run("rm /etc/gemcrypttab")
    assert json.loads(debian.run("gemcrypt-check --json --quiet")) == {"passed": True,
                                                                       "findings": []}


def test_fstab(debian):
    sealed = header(debian, "a", "aes-kcxaes-random", "aead")
    debian.write({"etc/gemcrypttab": f"data {sealed}\nspare {sealed} none nofail\n"
                                     "gone /absent none noauto\n",
                  "etc/veritytab": "checked /dev/a /dev/b 00\n",
                  "etc/fstab": "".join(f"/dev/mapper/{line} 0 0\n" for line in (
                      "anything / ext4 rw", "data /a ext4 rw", "checked /b ext4 ro",
                      "typo /c ext4 nofail", "spare /d ext4 noauto", "typo /e ext4 rw",
                      "spare /f ext4 rw", "gone /g ext4 rw", "vg-home /h ext4 rw",
                      "typo none swap sw"))})
    assert [(each.level, re.search(r" (/[a-h]|swap)\b", each.text)[1])
            for each in findings(debian) if each.text.startswith("/etc/fstab")] == [
        ("PROBLEM", "/e"), ("PROBLEM", "/f"), ("PROBLEM", "/g"), ("warning", "/h"),
        ("warning", "swap")]


def test_a_headless_line_in_the_initramfs(debian):
    sealed = header(debian, "a", "aes-kcxaes-random", "aead")
    debian.write({"etc/gemcrypttab": f"a {sealed} /etc/a.key initramfs,headless\n",
                  "etc/a.key": "k"})
    debian.run("update-initramfs -u")
    expect(debian, "volume a is headless, but /boot/initrd.* does not have its key, /etc/a.key")
    do(debian, "in_image cp /etc/a.key etc")
    expect(debian)


def test_a_line_that_would_be_refused_makes_no_initramfs(debian):
    debian.write({"etc/gemcrypttab": "a /dev/absent none initramfs,tries=many\n"})
    done = debian.attempt("update-initramfs -u")
    assert done.returncode and "'many' is not a valid number" in done.stdout, done.stdout


def test_options_that_initramfs_tools_ignores(debian):
    debian.write({"etc/gemcrypttab": "a /dev/absent none nofail,initramfs,tries=1,timeout=5\n"
                                     "b /dev/absent none nofail,timeout=5\n"})
    warning = "volume a: initramfs-tools ignores the option 'timeout=5'"
    assert warning in debian.run("update-initramfs -u")
    expect(debian, warning, "volume a: not checked", "volume b: not checked", level="warning")


# The root and the resume device

def stack(debian, number, *names):
    """Make the device with this number a stack of device-mapper devices, the top one first."""
    for name in names:
        below = f"241:{len(list(debian.root.glob('sys/dev/block/*')))}"
        debian.write({f"sys/devices/{name}/{file}": f"{text}\n" for file, text in (
            ("dm/name", name), ("dev", number), ("slaves/below/dev", below))})
        debian.run(f"ln -sfn /sys/devices/{name} /sys/dev/block/{number}")
        number = below


def early_findings(debian):
    return [each for each in findings(debian) if "initramfs does not open" in each.text
            or "resume" in each.text]


def test_root_and_resume_device_that_the_initramfs_does_not_open(debian):
    sealed = header(debian, "a", "aes-kcxaes-random", "aead")
    table = "".join(f"{name} {sealed} none {{0}}\n" for name in ("system", "swap", "data"))
    debian.write({"etc/gemcrypttab": table.format("luks"),
                  "boot/grub/grub.cfg": "linux /vmlinuz resume=/dev/mapper/swap\n",
                  "etc/crypttab": ""})
    debian.run("rm /boot/initrd*")
    stack(debian, debian.run("mountpoint -d /").strip(), "vg-root", "system")
    found = early_findings(debian)
    assert [each.text.split(",")[0] for each in found] == [
        "volume system holds / or /usr", "volume swap holds the resume device"]
    assert all(each.fix.startswith("add initramfs to its options") for each in found)
    debian.write({"etc/gemcrypttab": table.format("initramfs")})
    assert early_findings(debian) == []


def test_authenticated_volume_that_is_opened_before_the_resume(debian):
    sealed = header(debian, "a", "nc1disk(aes)-random", "aead")
    debian.write({"etc/crypttab": f"root {sealed} none initramfs\nlate {sealed}\n"
                                  "swap /srv/root none initramfs\n"})
    debian.run("rm /boot/initrd*")
    assert early_findings(debian) == []
    debian.write({"etc/initramfs-tools/conf.d/resume": "RESUME=/proc/disk\n"})
    stack(debian, "240:0", "swap")
    (found,) = early_findings(debian)
    assert found.text.startswith("volume root is opened before the resume")
    assert found.fix.startswith("move its line to /etc/gemcrypttab")
