# SPDX-License-Identifier: GPL-2.0-only
"""Our generator beside systemd's own, with the units as systemd itself reads them."""

import re
import shlex
from collections import defaultdict

import pytest

from lab import cache, roots
from lab.apt import Apt
from lab.host import CHECKOUT, run
from shared import volumes

SYSTEMD = {"252": ("bookworm", ["systemd"]), "257": ("trixie", ["systemd", "systemd-cryptsetup"])}
GENERATOR = "/lib/systemd/system-generators/systemd-cryptsetup-generator"
TARGETS = ["cryptsetup.target", "remote-cryptsetup.target", "remote-fs.target"]
UNIT = re.compile(r"-> Unit (\S+):\n((?:\t\t.*\n)+)")
PROPERTY = re.compile(r"^\t+([\w ]+): (.*?)(?: \(\w+-[^)]*\))?$", re.MULTILINE)
DEPENDENCY = re.compile(r"Requires|Wants|BindsTo|Conflicts|Before|After|\w+MountsFor|"
                        r"WantedBy|RequiredBy")

SAME = r"""
plain UUID=12-ab
quote LABEL=Bob's none
and LABEL=R&D - luks
slash PARTLABEL=a/b none nofail
quoted UUID="34-cd" none noauto
keyed /dev/vda /key:LABEL=KEYS
patient /dev/vdb /key:LABEL=KEYS keyfile-timeout=10s
apart /dev/vdc none header=/h:LABEL=KEYS
slow /dev/vdd none headless,x-systemd.device-timeout=7
relative /dev/vde key
raw /dev/vdf /dev/disk/by-path/pci-0:1f.2 keyfile-size=64
my-image /srv/image /etc/50%key header=/boot/header
early /dev/vdg none x-initrd.attach
far /dev/vdh none _netdev
faint /dev/vdi none _netdev,nofail
"""


@pytest.fixture(scope="module", params=SYSTEMD)
def systemd(request):
    suite, packages = SYSTEMD[request.param]
    return cache.fixture(f"systemd-{request.param}", packages,
                         lambda root: roots.populate(Apt(suite), packages, root))


def escaped(name):
    return name.replace("-", r"\x2d")


def generate(systemd, work, table, names=(), ours=True):
    """Return what a generator said, and the properties of the units that systemd then sees."""
    work.mkdir(exist_ok=True)
    (work / "table").write_bytes(table.encode())
    (work / "ours").write_text(run([CHECKOUT / "packaging/assemble.sh",
                                    "packaging/systemd/generator.sh"]))
    prefix = "gemcrypt-volume" if ours else "systemd-cryptsetup"
    units = [*TARGETS, *(f"{prefix}@{escaped(name)}.service" for name in names)]
    script = f"""
        export GEMCRYPT_QUERY={volumes.tools()}/gemcrypt-query
        cd {work}; mkdir out /run; export RUNTIME_DIRECTORY=/tmp/mounts
        GEMCRYPTTAB={work}/table SYSTEMD_CRYPTTAB={work}/table SYSTEMD_PROC_CMDLINE= \\
            {"sh ours" if ours else GENERATOR} {work}/out {work}/out {work}/out
        echo ====
        cp {CHECKOUT}/packaging/systemd/*.service out
        SYSTEMD_UNIT_PATH={work}/out: SYSTEMD_LOG_LEVEL=debug SYSTEMD_LOG_TARGET=null \\
            systemd-analyze verify --man=no {shlex.join(units)} || true"""
    said, dump = run(roots.inside(systemd, ["sh", "-ec", script], [work])).split("====\n")
    found = defaultdict(lambda: defaultdict(set))
    for unit, body in UNIT.findall(dump.replace(f"{prefix}@", "@")):
        for key, value in PROPERTY.findall(body):
            found[unit.removesuffix(".service")][key].add(value)
    return said, found


def waits(unit):
    return {(key, value) for key, values in unit.items() if DEPENDENCY.fullmatch(key)
            for value in values if not value.endswith(".slice")}


def arguments(unit):
    (line,) = (line for line in unit["Command Line"] if " attach " in line)
    return shlex.split(line.replace(r"\$", "$"))[3:]


def test_both_generators_wait_for_the_same(systemd, tmp_path):
    names = [line.split()[0] for line in SAME.strip().splitlines()]
    said, ours = generate(systemd, tmp_path / "a", SAME, names)
    _, theirs = generate(systemd, tmp_path / "b", SAME, names, ours=False)
    assert said == ""
    for name in names:
        unit = f"@{escaped(name)}"
        more = {("After", "systemd-modules-load.service"), ("After", "tpm2.target")}
        if name in ("far", "faint"):
            more |= {("After", "network-online.target"), ("Wants", "network-online.target"),
                     ("WantedBy", "remote-fs.target")}
        if name == "far":
            more |= {("Before", "remote-fs.target")}
        assert waits(ours[unit]) == waits(theirs[unit]) | more, name
    assert ("BindsTo", r"dev-disk-by\x2dlabel-Bob\x5cx27s.device") in waits(ours["@quote"])
    assert ("RequiredBy", "cryptsetup.target") in waits(ours["@plain"])
    assert arguments(ours["@quote"]) == ["quote", r"/dev/disk/by-label/Bob\x27s", "none", "-"]
    assert arguments(ours["@keyed"])[2] == "/tmp/mounts/keydev-keyed/key"

    def others(out):
        return {path.relative_to(out): re.sub("#.*", "", path.read_text())
                for path in out.rglob("*")
                if path.is_file() and "@" not in str(path) and "gemcrypttab" not in path.name}

    timeouts_and_mounts = others(tmp_path / "a/out")
    assert timeouts_and_mounts == others(tmp_path / "b/out")
    assert any(text.strip().endswith("TimeoutSec=7") for text in timeouts_and_mounts.values())


def test_lines_as_people_write_them(systemd, tmp_path):
    said, units = generate(
        systemd, tmp_path, '# name device\r\n\r\n  a\tUUID="12-ab"\t# no key\r\n'
        "my-data /dev/vdb /keys/50%${x}'s header=/boot/pci-0:1f.2,read-only,timeout=5min,nofail\n"
        "root2 /dev/vdc none noauto,initramfs\rswap /dev/vdd /dev/shm/key swap # kept",
        ["a", "my-data", "root2", "swap"])
    assert said == ""
    assert arguments(units["@a"]) == ["a", "/dev/disk/by-uuid/12-ab", "-", "-"]
    assert units["@a"]["TimeoutStartSec"] == {"infinity"}
    data = units[r"@my\x2ddata"]
    assert arguments(data) == ["my-data", "/dev/vdb", "/keys/50%$${x}'s",
                               "read-only,timeout=5min,nofail,header=/boot/pci-0:1f.2"]
    assert data["TimeoutStartSec"] == {"5min"}
    assert "/keys/50%${x}'s" in data["RequiresMountsFor"] | data["WantsMountsFor"]
    assert "cryptsetup.target" in units["@root2"]["RequiredBy"]
    assert "umount.target" in units["@a"]["Conflicts"] - units["@root2"]["Conflicts"]
    assert units["@swap"]["Description"] == {"Authenticated volume swap"}
    assert [line.split()[1] for line in sorted(units["@swap"]["Command Line"])] == [
        "attach", "close"]
    assert not re.search("makefs|dev-shm", str(units["@swap"]))
    assert ((tmp_path / r"out/dev-mapper-a.device.d/40-gemcrypttab.conf").read_text().split()
            == ["[Unit]", "Requires=gemcrypt-volume@a.service",
                "[Unit]", "JobRunningTimeoutSec=infinity"])


def test_a_bad_line_spoils_no_other(systemd, tmp_path):
    said, units = generate(systemd, tmp_path, "a /dev/vda\nb vdb\na /dev/vdb\nc /dev/../vdc\n"
                           "d /dev/vdd none luks nofail\n")
    assert re.fullmatch(".*line 2: .*absolute path, UUID=.*\n.*line 3: a is named twice\n"
                        ".*line 5: ignoring 'nofail'.*\n.*refuses the line of c: .*\n", said)
    assert units["cryptsetup.target"]["Requires"] == {"@a.service", "@d.service"}
