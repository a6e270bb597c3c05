# SPDX-License-Identifier: GPL-2.0-only
"""Authenticated volumes that real kernels wrote, each beside what a kernel then read in it.

An image NAME comes with NAME.plaintext.  NAME.cut-N was cut off after N of the WRITES.
"""

import itertools
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from lab import cache, cryptsetup, guest
from lab.host import CHECKOUT
from lab.matrix import USER_MODE, run_on
from model import aead
from rescue import journal
from shared.volumes import PASSPHRASE

STEPS = CHECKOUT / "selftests/rescue/sealed-volumes.sh"
KEY = random.Random(3).randbytes(96)  # as much of it as a volume needs
SECTORS = (512, 1024, 2048, 4096)

# The first sector, how many, and where in data() they come from.  They overlap, cross runs of
# tags, and go around a journal more than four times.
_choose = random.Random(4).randrange
WRITES = [(_choose(100), _choose(1, 70), _choose(300, 2000)) for _ in range(30)]
CUTS = (1, 7, 12, 18, 24, 30)


def data(size: int = 40 << 20) -> bytes:
    return random.Random(5).randbytes(size)


@dataclass(frozen=True)
class Recipe:
    """A volume from integritysetup and dmsetup, with a run of tags every 128 KiB."""

    cipher: str
    record: int
    sector: int = 4096
    cuts: tuple[int, ...] = ()
    key_size: int = 32
    offset: int = 0
    skip: int = 0
    mode: str = "J"
    legacy: bool = False
    filled: int | None = None
    kibibytes: int = 2048
    journal: int = 256  # in the volume's sectors

    def format(self) -> str:
        return (f'at=$(losetup --find --show --offset {self.offset * 512} "$DEV")\n'
                f"integritysetup format -q --no-wipe --tag-size {self.record} "
                f"--sector-size {self.sector} --journal-size {self.journal * self.sector} "
                f"--interleave-sectors 256 {'--integrity-legacy-padding' * self.legacy} $at\n"
                "losetup -d $at")

    def open(self) -> str:
        flags = [f"block_size:{self.sector}", *["fix_padding"] * (not self.legacy)]
        kind = "none" if self.cipher.startswith("capi:kohinoor") else "aead"
        return (f"map {self.offset} '{self.record} {self.mode} {len(flags)} {' '.join(flags)}' "
                f"'{self.cipher} {KEY[:self.key_size].hex()} {self.skip} /dev/mapper/volume_dif 0 "
                f"2 integrity:{self.record}:{kind} sector_size:{self.sector}'")

    def rescue_options(self, name: str) -> str:
        return (f"--type plain --cipher {self.cipher} --key-file sealed.key "
                f"--offset {self.offset} --skip {self.skip}")


@dataclass(frozen=True)
class Luks:
    program: str  # a version of stock cryptsetup, or "patched"
    options: str
    sector: int = 4096
    cuts: tuple[int, ...] = ()
    detached: bool = False
    kibibytes: int = 5120
    filled: None = None

    def _command(self) -> str:
        program = (cryptsetup.patched() if self.program == "patched"
                   else cryptsetup.stock(self.program) / "cryptsetup")
        return f"{program} --key-file passphrase {'--header header' * self.detached}"

    def format(self) -> str:
        return (f"{self._command()} luksFormat -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 "
                f"--luks2-keyslots-size 896K --offset {0 if self.detached else 2048} "
                f"--key-size 256 --volume-key-file key --sector-size {self.sector} "
                f'--integrity-no-wipe {self.options} "$DEV"')

    def open(self) -> str:
        return f'{self._command()} open "$DEV" volume'

    def rescue_options(self, name: str) -> str:
        return "--key-file passphrase" + f" --header {name}.header" * self.detached


def _sealed_with(name: str, sector: int = 4096, **options: object) -> Recipe:
    sizes = aead.ALGORITHMS[name]
    return Recipe(f"capi:{name}(aes)-random", sizes.nonce_size + sizes.tag_size, sector,
                  **options)  # type: ignore[arg-type]


NC1DISK = "--cipher 'nc1disk(aes)-random' --integrity aead"
HMAC = "--cipher 'daryainoor(aes)-random' --integrity hmac-"

# Each group is one boot: a kernel, and its volumes by name.
GROUPS: dict[str, tuple[str, dict[str, Recipe | Luks]]] = {
    "algorithms": (USER_MODE, {
        name: _sealed_with(name, sector, kibibytes=1024, journal=64)
        for name, sector in zip(aead.ALGORITHMS, itertools.cycle(SECTORS), strict=False)}),
    "tables": (USER_MODE, {
        **{f"kc-xaes-{sector}": _sealed_with("kc-xaes", sector, cuts=CUTS) for sector in SECTORS},
        "legacy-padding": _sealed_with("nc4", 1024, legacy=True, cuts=(7,)),
        "no-journal": _sealed_with("xaes", mode="D", offset=24),
        "half-written": _sealed_with("kc-xaes", filled=512 << 10),
        "counted-iv": Recipe("capi:xaes(aes)-plain64be", 16, skip=80),
        "authenc": Recipe("capi:authenc(hmac(sha256),daryainoor(aes))-random", 64, 2048,
                          key_size=64),
        "iv-only": Recipe("capi:kohinoor(aes)-random", 32)}),
    "luks": ("6.12", {
        "nc1disk-large": Luks("2.6", NC1DISK, kibibytes=36 << 10, cuts=(3,)),
        "nc1disk-detached": Luks("2.8", NC1DISK, 512, detached=True, kibibytes=2048, cuts=(3,)),
        "hmac-sha256": Luks("2.6", HMAC + "sha256", cuts=(3,)),
        "hmac-sha512": Luks("2.7", HMAC + "sha512", 1024),
        "hmac-key-size": Luks("2.8", HMAC + "sha256 --integrity-key-size 384"),
        "repeating-nonce": Luks("2.6", "--cipher aes-xaes-plain64 --integrity aead"),
        "patched": Luks("patched", "--cipher aes-kcxaes-random --integrity aead", cuts=(3,)),
        "patched-detached": Luks("patched", "--cipher aes-ctxplus-random --integrity aead", 2048,
                                 detached=True, kibibytes=2048)}),
    "6.1": ("6.1", {"linux-6.1": _sealed_with("kc-xaes", cuts=(7, 18))}),
}
VOLUMES = {name: volume for _, group in GROUPS.values() for name, volume in group.items()}


def _define(volume: Recipe | Luks) -> str:
    return f"SECTOR={volume.sector}\nopen_volume() {{ {volume.open()}; }}\n"


def _new_disk(volume: Recipe | Luks) -> str:
    return f"rm -f image header\ntruncate -s {volume.kibibytes}K image\nattach\n{_define(volume)}"


def _write(name: str, volume: Recipe | Luks) -> str:
    steps = [volume.format(), "open_volume", f"fill {volume.filled or ''}", "close_volume",
             f"snapshot {name}", f"[ ! -e header ] || cp header /share/{name}.header"]
    if volume.cuts:
        steps.append("open_volume")
        for count, write in enumerate(WRITES[:max(volume.cuts)], 1):
            steps.append("put {} {} {}".format(*write))
            if count in volume.cuts:
                steps.append(f"snapshot {name}.cut-{count}")
        steps.append("close_volume")
    images = [name, *(f"{name}.cut-{count}" for count in volume.cuts)]
    return _new_disk(volume) + "\n".join([*steps, f"read_back {' '.join(images)}", "detach\n"])


def _fixture(name: str, inputs: Iterable[str | Path], boot: Callable[[Path], object]) -> Path:
    def build(out: Path) -> None:
        for file, content in {"key": KEY, "passphrase": PASSPHRASE, "data": data()}.items():
            (out / file).write_bytes(content)
        boot(out)
        (out / "data").unlink()

    # The module and cryptsetup are no inputs: the formats are frozen.
    return cache.fixture(f"sealed-{name}", [STEPS, KEY, PASSPHRASE, repr(WRITES), *inputs], build,
                         f"writing authenticated volumes ({name})")


def made(name: str) -> Path:
    """Return the directory that holds one of the VOLUMES."""
    group, (series, volumes) = next(item for item in GROUPS.items() if name in item[1][1])
    return _fixture(group, [series, repr(volumes)], lambda out: run_on(
        series, f". {STEPS}\n" + "".join(_write(*item) for item in volumes.items()), share=out))


BUSY = _sealed_with("kc-xaes", kibibytes=4096)
TINY = _sealed_with("nc1disk", 512, kibibytes=192, journal=3 * 88)  # three sections


def crashed() -> Path:
    """Return "busy", whose power was really cut, and the images of journal.variants().

    "busy" had synced the first 7 WRITES, and was being rewritten from sector 200 on.  Each
    variant's three sections hold a sector of their own, and a version of sector 9.
    """
    def boot(out: Path) -> None:
        disk = guest.blank_disk(out / "busy", BUSY.kibibytes >> 10)
        writes = "\n".join("put {} {} {}".format(*write) for write in WRITES[:7])
        run_on(USER_MODE, f""". {STEPS}
            {_new_disk(TINY)}{TINY.format()}
            open_volume; fill; close_volume; snapshot before; open_volume
            for n in 1 2 3; do
                head -c 1024 /dev/urandom >new
                dd if=new of=$VOLUME count=1 seek=$n oflag=direct status=none
                dd if=new of=$VOLUME skip=1 seek=9 oflag=direct conv=fsync status=none
            done
            snapshot after; close_volume

            DEV=/dev/vda; {_define(BUSY)}{BUSY.format()}
            open_volume; fill
            for ((n = 0; ; n++)); do put 200 400 $((n % 999)); done &
            sleep 1
            {writes}
            echo power-cut; wait""", share=out, disks=[disk], kill_on="power-cut")

        variants = journal.variants((out / "before").read_bytes(), (out / "after").read_bytes())
        for name, image in variants.items():
            (out / name).write_bytes(image)
        run_on(USER_MODE, f""". {STEPS}
            {_new_disk(BUSY)}read_back busy; detach
            {_new_disk(TINY)}read_back {' '.join(variants)}""", share=out)

    return _fixture("crashed", [repr(BUSY), repr(TINY), Path(journal.__file__)], boot)
