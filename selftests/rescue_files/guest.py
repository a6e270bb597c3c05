# SPDX-License-Identifier: GPL-2.0-only
"""The part of making the tests' images that runs under a patched kernel.

Usage: python3 -m rescue_files.guest policies LAYOUT DEVICE
       python3 -m rescue_files.guest everything DIRECTORY
"""

import json
import os
import random
import stat
import sys
from contextlib import chdir
from pathlib import Path

from fscrypt import fscrypt
from fscrypt.fscrypt import (
    CTS,
    DARYAINOOR,
    DIRECT_KEY,
    GEM,
    HCTR2,
    IV_INO_LBLK_64,
    KOHINOOR,
    PAD_4,
    PAD_16,
    PAD_32,
    XTS,
    Policy,
)
from fscrypt.fscrypt_files import EDGES
from fscrypt.fscrypt_guest import MOUNT, SHARE, mounted, shell

IV_INO_LBLK_32 = 16
MIB = 1 << 20
SURROGATES = b"\xed\xa0\xbd\xed\xb8\x80"  # a pair of UTF-16's, each encoded as if it were a letter
TAR = "tar --format=pax --sparse --numeric-owner --xattrs --xattrs-include='*'"

PAIRS = [pair for mode in GEM for pair in ((mode, mode), (mode, HCTR2), (XTS, mode))]
STOCK = Policy(XTS, CTS)
RICH = Policy(DARYAINOOR, DARYAINOOR)
SOME = [RICH, Policy(KOHINOOR, KOHINOOR, DIRECT_KEY, 9), Policy(XTS, KOHINOOR, PAD_16),
        Policy(DARYAINOOR, HCTR2, PAD_4)]
ALL = [
    *(Policy(*pair, padding) for pair in PAIRS for padding in range(4)),
    *(Policy(*pair, PAD_32, 9 + number % 4) for number, pair in enumerate(PAIRS)),
    *(Policy(mode, mode, DIRECT_KEY | PAD_32, unit) for mode in GEM for unit in (0, 10)),
    *(Policy(XTS, mode, flag) for mode in GEM for flag in (IV_INO_LBLK_64, IV_INO_LBLK_32)),
]
# The options of mkfs.ext4, and the policies that each file system gets
LAYOUTS = {
    "4k": ("-b 4096 -O stable_inodes", ALL),
    "2k-bigalloc": ("-b 2048 -C 8192 -O bigalloc,ea_inode,^dir_index", SOME),
    "1k-inline": ("-b 1024 -O inline_data,^has_journal,^metadata_csum", SOME),
    "1k-blockmap": ("-b 1024 -I 128 -O ^extent,^64bit,^has_journal,^metadata_csum", SOME),
}


def write(name: str, size: int, pieces: dict[int, int]) -> None:
    """Make a file with so many random bytes at each offset, and holes between them."""
    with open(name, "wb", buffering=0) as file:
        for offset, count in pieces.items():
            os.pwrite(file.fileno(), random.randbytes(count), offset)
        file.truncate(size)


def a_little() -> None:
    write("file", 9000, {0: 9000})
    write("holes", 50000, {20000: 100})
    for size in (1, 149, 255):
        os.symlink("t" * size, "n" * size)
    os.mkdir("folder")
    write("folder/inner", 10, {0: 10})


def many_names() -> None:
    """Enough for the directory to get an index."""
    os.mkdir("many")
    for number in range(40):
        os.mkfifo(f"many/{number:0200}")


def everything() -> None:
    block = os.statvfs(".").f_bsize
    many_names()
    for size in (0, 1, block - 1, block, MIB, 3 * MIB + 1):
        write(f"size-{size}", size, {0: size})
    for name in (*("x" * size for size in EDGES), "café", "cafe\u0301", "a\nb\\c", "...", "-",
                 "\U0001f600", *map(os.fsdecode, (b"latin-\xe9", SURROGATES, b"\xf7\xbf\xbf\xbf"))):
        write(name, 3, {0: 3})
    for name in ("é" * 100, os.fsdecode(b"\xe9" * 200)):
        write(name, 10 * block, {3 * block: 10})
    for size in (1, 59, 60, 64, 65, 101, block - 3):
        os.symlink("y" * size, f"link-{size}")
    os.symlink(b"/etc/\xff", "link-absolute")
    os.symlink(SURROGATES, "link-surrogates")
    os.makedirs("/".join(["d" * 200] * 6))
    os.mkdir("empty")
    os.link("size-1", "many/hard")
    os.link("size-1", "h" * 150)
    os.link("link-1", "hard-link-1", follow_symlinks=False)

    write("only-a-hole", 5 * MIB, {})
    write("huge", (5 << 30) + 5, {0: 10, (4 << 30) + 100: block})
    write("fragments", 400 * block, {2 * block * number: 10 for number in range(200)})
    # What is allocated next has been written before, so it does not read as zeros by chance.
    write("deleted", MIB, {0: MIB})
    os.sync()
    os.unlink("deleted")
    os.sync()
    with open("preallocated", "wb", buffering=0) as file:
        os.posix_fallocate(file.fileno(), 0, 40 * block)  # which writes, without extents
        os.pwrite(file.fileno(), b"written", 17 * block + 5)

    os.mkfifo("fifo")
    os.mknod("socket", stat.S_IFSOCK)
    os.mknod("null", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    os.mknod("disk", stat.S_IFBLK | 0o660, os.makedev(259, 70000))
    for name, owner, mode, nanoseconds in (("old", 1000, 0o4751, -86400 * 10**9),
                                           ("late", 4_000_000_000, 0o2000, 5 * 10**18 + 7)):
        write(name, 1, {0: 1})
        os.chown(name, owner, owner + 1)
        os.chmod(name, mode)
        os.utime(name, ns=(nanoseconds + 10**9, nanoseconds))
    os.chmod("empty", 0o1555)
    os.setxattr("empty", "user.empty", b"")
    os.setxattr("old", "user.binary", bytes(range(256)))
    os.setxattr("fifo", "trusted.note", b"on a FIFO")


def names_by_inode(top: str) -> dict[int, Path]:
    return {path.lstat().st_ino: path.relative_to(top) for path in Path(top).rglob("*")}


def policies(layout: str, device: str) -> None:
    """Make a directory for each policy, and leave tar's account of them and their locked names."""
    options, chosen = LAYOUTS[layout]
    shell(f"mkfs.ext4 -q -N 1536 -E lazy_itable_init=0 -O encrypt {options} $0", device)
    encoded = [str(policy) for policy in chosen if policy.names == HCTR2]
    with mounted("ext4", device) as identifier:
        for policy in (*chosen, STOCK):
            fscrypt.make_directory(str(policy), policy.pack(identifier))
            with chdir(str(policy)):
                a_little()
                if policy == RICH:
                    everything()
                elif policy.names == HCTR2 and policy.flags == PAD_4:
                    many_names()
        os.mkdir("plain")
        with chdir("plain"):
            a_little()
            write("folder/small", 90, {0: 90})
            if "ea_inode" in options:
                os.setxattr("file", "user.large", random.randbytes(10000))
        shell(f"sync; {TAR} -cf /share/{layout}.tar .")

        clear = {top: names_by_inode(top) for top in encoded}
        fscrypt.remove_key(MOUNT, identifier)
        (SHARE / f"{layout}.json").write_text(json.dumps({top: {
            str(clear[top][number]): [str(path), (top / path).is_symlink() and
                                      os.readlink(top / path)]
            for number, path in names_by_inode(top).items()} for top in encoded}))


def main(action: str, *arguments: str) -> None:
    random.seed(1)
    if action == "policies":
        policies(*arguments)
    else:
        with chdir(arguments[0]):
            everything()


if __name__ == "__main__":
    main(*sys.argv[1:])
