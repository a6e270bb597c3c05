# SPDX-License-Identifier: GPL-2.0-only
"""Time gemcrypt-volume's format, resize, scrub and reencrypt beside dd, and its list."""

import re
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from lab import cache, uml, uml_source
from lab.host import CHECKOUT, LabError, run

from . import results

MEBIBYTES = 2048
WITH_TAGS = MEBIBYTES * (4096 + 72) // 4096 // 4 * 4
ROUNDS = 7
VOLUMES = 200

PRELUDE = f"""
    head -c 32 /dev/urandom >key
    volume() {{ ${{under-}} {shlex.quote(str(CHECKOUT / "build/gemcrypt-volume"))} "$@" -q; }}
    format() {{
        volume format -d key --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --offset 8192 "$@" 2>&1
    }}
    fill() {{ dd if=/dev/zero bs=4M count={WITH_TAGS // 4} conv=fsync status=none "$@"; }}
    rewrite() {{
        dd bs=4M skip=6 seek=6 count={WITH_TAGS // 4} conv=notrunc,fsync status=none "$@"
    }}
    timed() {{
        local start=$(date +%s%N)
        "${{@:2}}" >/dev/null
        echo "$1 $(($(date +%s%N) - start))"
    }}"""

# User-Mode Linux has one CPU, and slow system calls.
# Each resize grows a new volume from 1 MiB, over zeros or an older volume.
ON_A_RAM_DISK = f"""
    modprobe gemcrypt
    grow() {{
        format --device-size 1M /dev/ram0
        volume open -d key /dev/ram0 data
        timed $1 volume resize -d key --device-size {MEBIBYTES}M data
    }}
    dd if=/dev/zero of=/dev/ram0 bs=4M count={MEBIBYTES // 4 + 24} oflag=direct status=none
    for round in $(seq {ROUNDS}); do
        timed write fill of=/dev/ram0 seek=6 oflag=direct
        grow resize-blank
        timed scrub volume scrub data
        timed read dd if=/dev/mapper/data of=/dev/null bs=4M iflag=direct status=none
        volume close data
        timed format format --device-size {MEBIBYTES}M /dev/ram0
        grow resize-used
        volume close data
        timed rewrite rewrite if=/dev/ram0 of=/dev/ram0 iflag=direct oflag=direct
        timed reencrypt volume reencrypt -d key /dev/ram0
    done
    mkdir many
    for name in $(seq {VOLUMES}); do
        truncate -s 5M many/$name
        format --device-size 64K many/$name >/dev/null
        volume open -d key many/$name $name
    done
    for round in $(seq {ROUNDS}); do timed list volume list --json; done"""

# At native speed, and with every CPU.  Both commands write over blocks that exist.
ON_A_FILE = f"""
    fill of=image count={MEBIBYTES // 4 + 24}
    for round in $(seq {ROUNDS}); do
        timed write-$0 fill of=image conv=notrunc
        timed format-$0 format --device-size {MEBIBYTES}M image
        timed rewrite-$0 rewrite if=image of=image
        timed reencrypt-$0 volume reencrypt -d key image
    done
    for size in {MEBIBYTES // 16} {MEBIBYTES}; do
        under="env time -f %M -o peak" format --device-size ${{size}}M image
        echo "A format of $size MiB takes $(($(cat peak) >> 10)) MiB of memory."
        under="env time -f %M -o peak" volume reencrypt -d key image
        echo "A reencryption of $size MiB takes $(($(cat peak) >> 10)) MiB of memory."
    done"""

ROWS = {"format-disk": ("format, file on disk", "write-disk"),
        "format-ram": ("format, file in RAM", "write-ram"), "format": ("format, guest", "write"),
        "resize-blank": ("resize, guest, blank", "write"),
        "resize-used": ("resize, guest, used", "write"), "scrub": ("scrub, guest", "read"),
        "reencrypt-disk": ("reencrypt, on disk", "rewrite-disk"),
        "reencrypt-ram": ("reencrypt, in RAM", "rewrite-ram"),
        "reencrypt": ("reencrypt, guest", "rewrite")}


def main() -> None:
    run(["make", "build/gemcrypt-volume"], CHECKOUT)
    kernel = uml_source.kernel(kasan=False)
    with (cache.progress("timing the commands"), cache.scratch() as disk,
          tempfile.TemporaryDirectory(dir="/dev/shm") as ram):
        output = "".join(run(["bash", "-ec", PRELUDE + ON_A_FILE, name], place)
                         for name, place in (("disk", disk), ("ram", Path(ram))))
        output += uml.run(
            kernel, "cd /tmp" + PRELUDE + ON_A_RAM_DISK,
            cmdline=f"mem={MEBIBYTES + 2048}M brd.rd_nr=1 brd.rd_size={MEBIBYTES + 96 << 10}",
        ).output

    def times(name: str) -> list[int]:
        return [int(time) for time in re.findall(rf"^{name} (\d+)$", output, re.MULTILINE)]

    def speed(name: str) -> float:
        return (MEBIBYTES << 20) * 1e3 / statistics.median(times(name))

    print(results.cpu(), f"{'':20}{'MB/s':>8}{'dd':>8}{'ratio':>8}  range", sep="\n")
    for name, (title, peer) in ROWS.items():
        ratios = [theirs / ours for theirs, ours in zip(times(peer), times(name), strict=True)]
        print(f"{title:20}{speed(name):8.0f}{speed(peer):8.0f}{statistics.median(ratios):8.2f}"
              f"  {min(ratios):.2f} to {max(ratios):.2f}")
    print(*re.findall(r"A (?:format|reencryption).*", output)[:4], sep="\n")
    print(f"A list of {VOLUMES} open volumes takes {statistics.median(times('list')) / 1e9:.2f} s.")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"bench-upkeep: {error}")
