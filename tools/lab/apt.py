# SPDX-License-Identifier: GPL-2.0-only
"""Packages of any Debian suite and architecture, fetched without touching the host's apt state."""

import functools
import os
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import cache
from .host import run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
FRESH_SECONDS = 3600
# For a host that is not Debian
ARCHIVES = {"Debian": "http://ftp.debian.org/debian",
            "Debian-Security": "http://security.debian.org/debian-security"}


@functools.cache
def mirror(label: str = "Debian") -> str:
    """Return the host's mirror of the archive "Debian" or "Debian-Security", or Debian's own."""
    variable = f"GEMCRYPT_{label.upper().replace('-', '_')}_MIRROR"
    uris = os.environ.get(variable, "").split() or run(
        ["apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}"]).split()
    return uris[0] if uris else ARCHIVES[label]


@dataclass(frozen=True)
class Apt:
    """A suite such as "bookworm" or "trixie-backports".  Backports win over their base."""

    suite: str = "bookworm"
    arch: str = "amd64"

    def sources(self, kind: str = "deb") -> list[str]:
        """Return the lines of a sources.list."""
        base = self.suite.removesuffix("-backports")
        suites = {base: mirror(), f"{base}-security": mirror("Debian-Security"),
                  self.suite: mirror()}
        return [f"{kind} [signed-by={KEYRING}] {uri} {suite} main" for suite, uri in suites.items()]

    def _options(self, kind: str = "deb") -> list[str]:
        """Bring the private lists up to date, and return the options that select them."""
        state = cache.ROOT / "apt" / f"{self.suite}-{self.arch}-{kind}"
        options = ["-q", "-c", str(state / "apt.conf")]
        stamp = state / "updated"
        with cache.lock(f"apt-{state.name}"):
            if not stamp.exists() or time.time() - stamp.stat().st_mtime > FRESH_SECONDS:
                (state / "lists/partial").mkdir(parents=True, exist_ok=True)
                (state / "status").touch()
                (state / "sources.list").write_text("\n".join(self.sources(kind)) + "\n")
                (state / "apt.conf").write_text(self._configuration(state))
                run(["apt-get", *options, "--error-on=any", "update"])
                stamp.touch()
        return [*options, "-t", self.suite] if self.suite.endswith("-backports") else options

    def _configuration(self, state: Path) -> str:
        return f"""
            #clear APT::Update;
            #clear DPkg;
            #clear APT::Architectures;
            #clear Acquire::IndexTargets::deb::DEP-11;
            #clear Acquire::IndexTargets::deb::DEP-11-icons-small;
            #clear Acquire::IndexTargets::deb::DEP-11-icons;
            APT::Architecture "{self.arch}";
            APT::Architectures {{ "{self.arch}"; }};
            APT::Default-Release "";
            APT::Install-Recommends "false";
            APT::Sandbox::User "root";
            Acquire::Languages "none";
            Acquire::Retries "3";
            Debug::NoLocking "true";
            Dir::Cache "{state}";
            Dir::Cache::pkgcache "pkgcache.bin";
            Dir::Etc::preferences "/dev/null";
            Dir::Etc::preferencesparts "/dev/null";
            Dir::Etc::sourcelist "{state}/sources.list";
            Dir::Etc::sourceparts "/dev/null";
            Dir::State "{state}";
            Dir::State::status "{state}/status";
        """

    def depends(self, package: str, pattern: str) -> list[str]:
        """Return the direct dependencies of a package whose names match a regular expression."""
        record = run(["apt-cache", *self._options(), "--no-all-versions", "show", package])
        line = re.search(r"^Depends: (.*)", record, re.MULTILINE)
        names = [choice.split()[0] for choice in line[1].split(",")] if line else []
        return [name for name in names if re.match(pattern, name)]

    def download(self, packages: Iterable[str], into: Path, *, closure: bool = False) -> list[Path]:
        """Fetch .deb files, with all that they depend on if closure is set."""
        into.mkdir(parents=True, exist_ok=True)
        verb = ["install", "-y", "--download-only", "-o", f"Dir::Cache::archives={into}"]
        run(["apt-get", *self._options(), *(verb if closure else ["download"]), *packages], into)
        return sorted(into.glob("*.deb"))

    def unpack(self, packages: Iterable[str], root: Path, *, closure: bool = False) -> None:
        """Extract packages into a tree with a merged /usr.  No maintainer script runs."""
        for name in ("bin", "sbin", "lib", "lib64"):
            (root / "usr" / name).mkdir(parents=True, exist_ok=True)
            if not (root / name).is_symlink():
                (root / name).symlink_to(f"usr/{name}")
        with cache.scratch() as debs:
            for deb in self.download(packages, debs, closure=closure):
                run(["bash", "-o", "pipefail", "-c",
                     'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink -C "$1"',
                     deb, root])

    def source(self, package: str, tree: Path) -> None:
        """Unpack a source package's upstream tarball, without Debian's patches, into tree."""
        tree.mkdir(parents=True, exist_ok=True)
        with cache.scratch() as files:
            run(["apt-get", *self._options("deb-src"), "source", "--download-only", "--tar-only",
                 "--only-source", package], files)
            run(["tar", "-x", "--no-same-owner", "--strip-components=1", "-C", tree, "-f",
                 next(path for path in files.glob("*.orig.tar.*") if path.suffix != ".asc")])
