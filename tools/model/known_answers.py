# SPDX-License-Identifier: GPL-2.0-only
"""Print the module's known_answers.h: `python3 -m model.known_answers > known_answers.h`."""

import hashlib
from collections.abc import Iterator

from . import aead, gem
from .util import split

# As in known_answers.c.
PTEXT_SIZE, CTEXT_SIZE, MAX_SIZE = 29, 64, 1536

# Name, key size, AAD size and message size. The long ones pass through the main loop of the
# widest back end, a reduction and a ragged tail.
CASES = [
    ("kohinoor", 16, 0, 64),
    ("kohinoor", 24, 0, 512),
    ("kohinoor", 32, 0, 1433),
    ("daryainoor", 16, 0, 1312),
    ("daryainoor", 24, 0, 1377),
    ("daryainoor", 32, 0, 1536),
    ("xaes", 32, 0, 1024),
    ("kc-xaes", 32, 32, 1399),
    ("kcxaes", 32, 1100, 16),
    *((f"{name}{b}", 32, b, 5 * b) for name in ("xaes", "kcxaes") for b in range(20, 24)),
    ("ctxplus", 32, 32, 300),
    ("nc4", 32, 150, 77),
    ("cauc1plus", 32, 32, 700),
    ("nc1", 32, 5, 111),
    ("nc1disk", 32, 24, 512),
]


def field(name: str, value: bytes) -> str:
    rows = ('"' + "".join(f"\\x{b:02x}" for b in row) + '"' for row in split(value, 16))
    return f"\t\t.{name}\t= " + "\n\t\t\t  ".join(rows) + ","


def entry(name: str, klen: int, alen: int, size: int) -> Iterator[str]:
    seed = hashlib.shake_128(f"{name} {klen} {alen} {size}".encode()).digest(64 + PTEXT_SIZE)
    key, iv, ptext = seed[:klen], seed[32:64], seed[64:]
    data = (ptext * MAX_SIZE)[: alen + size]
    if name in gem.NAMES:
        ctext = gem.encrypt(name, key, iv, data)[:CTEXT_SIZE]
    else:
        iv = iv[: aead.ALGORITHMS[name].nonce_size]
        ctext = aead.seal(name, key, iv, data[:alen], data[alen:])[-CTEXT_SIZE:]
    yield "\t{"
    yield f'\t\t.name\t= "{name}",'
    yield from map(field, ("key", "iv", "ptext", "ctext"), (key, iv, ptext, ctext))
    yield f"\t\t.klen\t= {klen},\n\t\t.alen\t= {alen},\n\t\t.len\t= {size},"
    yield "\t},"


def header() -> str:
    lines = [
        "/* SPDX-License-Identifier: GPL-2.0-only */",
        "/* Made from the reference model by tools/model/known_answers.py.  Do not edit. */",
        "",
        "static const struct known_answer known_answers[] __initconst = {",
        *(line for case in CASES for line in entry(*case)),
        "};",
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(header(), end="")
