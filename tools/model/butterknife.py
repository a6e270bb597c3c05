# SPDX-License-Identifier: GPL-2.0-only
"""ButterKnife with eight branches, on the tweakey schedule of Deoxys-BC-256."""

from .aes import full_round, permute
from .util import split, xor

P = [1, 6, 11, 12, 5, 10, 15, 0, 9, 14, 3, 4, 13, 2, 7, 8]
LFSR = bytes((b << 1 & 0xFF) | ((b >> 7 ^ b >> 5) & 1) for b in range(256))
RCON = bytes.fromhex("2f5ebc63c697356ad4b37dfaefc59139")


def schedule(key: bytes, tweaks: bytes) -> list[bytes]:
    """The 16 round keys, each for all the 16-byte tweaks."""
    tk1, tk2, rk = tweaks, key, []
    for rcon in RCON:
        constant = bytes([1, 2, 4, 8] + [rcon] * 4) + bytes(8)
        rk.append(xor(tk1, xor(tk2, constant) * (len(tweaks) // 16)))
        tk1, tk2 = permute(tk1, P), permute(tk2, P).translate(LFSR)
    return rk


def butterknife(key: bytes, tweaks: bytes, block: bytes) -> bytes:
    """128 bytes for each 16-byte tweak."""
    count = len(tweaks) // 16
    rk = schedule(key, tweaks)
    f = block * count
    for r in range(7):
        f = full_round(xor(f, rk[r]))
    branches = []
    for branch in range(1, 9):
        b = (bytes(8) + bytes([branch] * 4) + bytes(4)) * count
        s = f
        for r in range(7, 15):
            s = full_round(xor(s, rk[r], b))
        branches.append(split(xor(s, rk[15], b, f), 16))
    return b"".join(b"".join(outputs) for outputs in zip(*branches, strict=True))
