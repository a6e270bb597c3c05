# SPDX-License-Identifier: GPL-2.0-only
"""The volumes that "make bench-dm" times, and the loads that it puts on them."""

from typing import NamedTuple

OTHER = "other"  # the name of a second module, from another commit, and its templates' prefix


class Load(NamedTuple):
    name: str
    title: str
    sector_size: int = 4096
    tuned: bool = False  # with no workqueues in dm-crypt, and no journal in dm-integrity
    scattered: bool = False  # from and to pages that lie all over memory
    ext4: bool = False  # through the page cache to a file, and not straight to the volume

    @property
    def directions(self) -> tuple[str, str]:
        return f"{self.name}-write", f"{self.name}-read"


LOADS = (
    Load("sequence", "Default, pages in sequence"),
    Load("scattered", "Default, scattered pages", scattered=True),
    Load("ext4", "Default, a file on ext4", ext4=True),
    Load("tuned", "Tuned, pages in sequence", tuned=True),
    Load("tuned512", "Tuned, 512-byte sectors, pages in sequence", 512, tuned=True),
    Load("scattered512", "Default, 512-byte sectors, scattered pages", 512, scattered=True),
)


class Volume(NamedTuple):
    name: str
    algorithm: str = ""
    key_size: int = 32
    record_size: int = 0  # an AEAD's nonce and tag
    ours: bool = False
    twin: bool = False  # the same again, with the other module if it is ours

    @property
    def key(self) -> bytes:
        return bytes(range(self.key_size))

    @property
    def label(self) -> str:
        return f"{self.name}@{OTHER}" if self.twin else self.name

    @property
    def control(self) -> str:
        return "AEGIS-128" if self.record_size else "HCTR2"


VOLUMES = (
    Volume("none"),
    Volume("XTS", "xts(aes)", key_size=64),
    Volume("KohiNoor", "kohinoor(aes)", ours=True),
    Volume("DaryaiNoor-256", "daryainoor(aes)", ours=True),
    Volume("HCTR2", "hctr2(aes)"),
    Volume("Adiantum", "adiantum(xchacha12,aes)"),
    Volume("AEGIS-128", "aegis128", key_size=16, record_size=32),
    Volume("KC-XAES", "kc-xaes(aes)", record_size=72, ours=True),
    Volume("nc1disk", "nc1disk(aes)", record_size=32, ours=True),
)
