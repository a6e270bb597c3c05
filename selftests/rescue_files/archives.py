# SPDX-License-Identifier: GPL-2.0-only
"""A tar archive as a dictionary, without what depends on who wrote it or in which order."""

import hashlib
import io
import tarfile
from collections import defaultdict
from decimal import Decimal
from pathlib import PurePosixPath
from typing import NamedTuple

PIECE = 1024


class Member(NamedTuple):
    kind: bytes
    mode: int
    owner: tuple[int, int]
    times: tuple[Decimal, ...]
    size: int
    digest: str
    target: str
    device: tuple[int, int]
    xattrs: dict[str, str]
    names: int = 1


def digest(archive: tarfile.TarFile, member: tarfile.TarInfo) -> str:
    """Hash the pieces that are not zeros, with their offsets.  Holes are never read."""
    state = hashlib.sha256()
    file = archive.extractfile(member)
    assert file
    regions = getattr(member, "sparse", None) or [(0, member.size)]
    for start in sorted({piece for offset, size in regions
                         for piece in range(offset - offset % PIECE, offset + size, PIECE)}):
        file.seek(start)
        if any(data := file.read(PIECE)):
            state.update(b"%d:%s" % (start, data))
    return state.hexdigest()


def read(data: bytes) -> dict[str, Member]:
    """Check too that extraction stays under the top, and never goes through a link."""
    assert data.endswith(bytes(1024)), "the archive has no end"
    members: dict[str, Member] = {}
    groups = defaultdict(list)
    with tarfile.open(fileobj=io.BytesIO(data), encoding="utf-8") as archive:
        for each in archive:
            pax = each.pax_headers
            # For a sparse file with a long name, tarfile would take the name of the stand-in.
            top, *steps = pax.get("GNU.sparse.name", each.name).split("/")
            assert top == "." and not {"", ".", ".."} & set(steps), each.name
            name = "/".join(steps) or "."
            assert name not in members, name
            assert not steps or members[str(PurePosixPath(name).parent)].kind == tarfile.DIRTYPE
            first = each.linkname.removeprefix("./") if each.islnk() else name
            groups[first].append(name)
            members[name] = members[first] if each.islnk() else Member(
                each.type, each.mode, (each.uid, each.gid),
                (Decimal(pax.get("mtime", each.mtime)),
                 *(Decimal(pax.get(time, 0)) for time in ("atime", "ctime"))),
                each.size, digest(archive, each) if each.isreg() else "", each.linkname,
                (each.devmajor, each.devminor),
                {key.removeprefix("SCHILY.xattr."): value for key, value in pax.items()
                 if "xattr" in key})
    return {name: members[name]._replace(names=len(group))
            for group in groups.values() for name in group}


def under(members: dict[str, Member], top: str) -> dict[str, Member]:
    """Return what an archive of that one directory would hold."""
    return {name[len(top) + 1:] or ".": member for name, member in members.items()
            if f"{name}/".startswith(f"{top}/")}
