# SPDX-License-Identifier: GPL-2.0-only
"""Print llvm-mca's estimate for the inner loops of `ce`: `python3 -m bench.estimate`."""

import re
from collections.abc import Iterator

from lab import cache
from lab.host import CHECKOUT, run

CPU = "neoverse-v2"
UNIT, ITERATIONS = 128, 100
# Each function's loops, in the order in which they are laid out.
LOOPS = {
    "hash256": ["GHASH-256 and copy"],
    "tctr": ["TCTR and GHASH-256"],
    "soctr": [f"SoCTR-{bits} and GHASH-256" for bits in (128, 192, 256)],
    "gcm_encrypt": ["GCM"],
}


def woven_loops(disassembly: str) -> Iterator[list[str]]:
    """The stretches without a branch that both multiply and write a whole unit to dst."""
    body: list[str] = []
    for line in re.findall(r"^ *[0-9a-f]+:\t(.*?)(?:\s*//.*)?$", disassembly, re.M):
        if not re.match(r"(b|b\.\w+|cbz|ret)\b", line):
            body.append(line)
            continue
        if any("pmull" in i for i in body) and any("[x2, #112]" in i for i in body):
            yield body
        body = []


def estimates() -> dict[str, float]:
    """Cycles per byte."""
    found = {}
    with cache.scratch() as tmp:
        run(["aarch64-linux-gnu-gcc", "-c", "-Ilib/shim", "-Iinclude", "-DGEMCRYPT_ARM64",
             "arch/arm64/ce.S", "-o", tmp / "ce.o"], CHECKOUT)
        for function, names in LOOPS.items():
            code = run(["aarch64-linux-gnu-objdump", f"--disassemble=gemcrypt_{function}_ce",
                        "--no-show-raw-insn", tmp / "ce.o"])
            for name, body in zip(names, woven_loops(code), strict=True):
                (tmp / "loop.s").write_text("\n".join(body) + "\n")
                output = run(["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={CPU}", "-mattr=+aes",
                              f"-iterations={ITERATIONS}", tmp / "loop.s"])
                [cycles] = re.findall(r"Total Cycles: *(\d+)", output)
                found[name] = int(cycles) / ITERATIONS / UNIT
    return found


if __name__ == "__main__":
    print(f"Estimates for {CPU}, in cycles per byte. They are not measurements.")
    for loop, cycles in estimates().items():
        print(f"{loop:28}{cycles:.2f}")
