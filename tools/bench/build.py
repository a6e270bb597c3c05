# SPDX-License-Identifier: GPL-2.0-only
"""Build the benchmark, with its peers' assembly straight from Debian's kernel sources."""

from collections.abc import Sequence
from pathlib import Path

from lab import cache, kernels
from lab.host import CHECKOUT, JOBS, LabError, run

HERE = Path(__file__).parent
X86 = "arch/x86/crypto/"
X86_COMMON = [X86 + name for name in ("aesni-intel_asm", "aes-xts-avx-x86_64",
                                      "aes-gcm-aesni-x86_64")]
ARM64 = "arch/arm64/crypto/"
ARM64_COMMON = ["aes-ce", "aes-ce-core", "polyval-ce-core"]
PEER_SOURCES = {
    ("x86", "6.12"): [*X86_COMMON, X86 + "aes_ctrby8_avx-x86_64", X86 + "polyval-clmulni_asm",
                      X86 + "aes-gcm-avx10-x86_64"],
    ("x86", "newest"): [*X86_COMMON, X86 + "aes-ctr-avx-x86_64", X86 + "aes-gcm-vaes-avx2",
                        X86 + "aes-gcm-vaes-avx512", X86 + "aegis128-aesni-asm",
                        "lib/crypto/x86/aes-aesni", "lib/crypto/x86/polyval-pclmul-avx",
                        "lib/crypto/x86/sha512-avx2-asm"],
    ("arm64", "6.12"): [ARM64 + name for name in (*ARM64_COMMON, "ghash-ce-core")],
    ("arm64", "newest"): [*(f"lib/crypto/arm64/{name}" for name in ARM64_COMMON),
                          ARM64 + "ghash-ce-core"],
}
# Debian builds its kernels, and so the module, with the first two. With the third, a thread's
# variable is as cheap as the kernel's per-CPU one.
AS_MODULE = ("-fstack-protector-strong -ftrivial-auto-var-init=zero -ftls-model=initial-exec "
             "-DGEMCRYPT_KERNEL_HINTS")
HEADERS = ["linux/linkage.h", "linux/cfi_types.h", "linux/objtool.h", "asm/frame.h",
           "asm/assembler.h"]


def build_peer(prefix: str, arch: str, series: str, out: Path) -> Path:
    """One object, whose only global symbol adds that kernel's subjects."""
    version = kernels.version(kernels.source(series))
    entry = "add_newest_peers" if series == "newest" else "add_stable_peers"
    for header in HEADERS:
        (out / header).parent.mkdir(parents=True, exist_ok=True)
        (out / header).touch()

    sources = kernels.files(series, [f"{name}.S" for name in PEER_SOURCES[arch, series]],
                            "PEER_SOURCES in tools/bench/build.py")
    assembly, whole = out / f"{entry}_asm.o", out / f"{entry}.o"
    run([f"{prefix}gcc", "-r", "-Wa,--noexecstack", "-I", out, "-include", HERE / "peer_prelude.S",
         *sources, "-o", assembly])
    run([f"{prefix}gcc", "-r", "-O2", "-Wall", "-fno-strict-aliasing", "-mgeneral-regs-only",
         "-Ilib/shim", "-Iinclude", f"-DGEMCRYPT_{arch.upper()}", f"-DADD_PEERS={entry}",
         f'-DPEER="linux-{version}"', f"-DNEWEST={int(series == 'newest')}",
         HERE / f"peer_{arch}.c", assembly, "-o", whole], CHECKOUT)
    run([f"{prefix}objcopy", "--keep-global-symbol", entry, whole])
    return whole


def commit_label(commit: str) -> str:
    try:
        return run(["git", "rev-parse", "--short", "--verify", "--end-of-options",
                    f"{commit}^{{commit}}"], CHECKOUT).strip()
    except LabError as error:
        raise LabError(f"this clone has no commit called {commit}") from error


def made_at(label: str, *arguments: str, edits: Sequence[tuple[str, str, str]] = ()) -> Path:
    """Return a tree of that commit, in which make has run with these arguments.

    Each edit is a file, some text in it, and what replaces that text first.
    """
    def make(tree: Path) -> None:
        run(["git", "archive", "-o", tree / "source.tar", label], CHECKOUT)
        run(["tar", "-xf", "source.tar"], tree)
        for name, old, new in edits:
            text = (tree / name).read_text()
            if old not in text:
                raise LabError(f"commit {label} cannot be compared: its {name} lacks {old}")
            (tree / name).write_text(text.replace(old, new))
        run(["make", JOBS, *arguments], tree)

    return cache.fixture("bench-commit", [label, *arguments, *map(repr, edits)], make,
                         f"building commit {label}")


def build_commit(commit: str, arch: str, out: Path) -> Path:
    """One object with that commit's code, whose only global symbol adds its subjects."""
    label = commit_label(commit)
    tree = made_at(label, "build/native/libgemcrypt.a", f"NATIVE_FLAGS={AS_MODULE}")
    [harness], [shim] = tree.glob("*/*/harness.c"), tree.glob("*/shim")
    whole = out / "commit.o"
    run(["gcc", "-r", "-O2", "-fno-strict-aliasing", *AS_MODULE.split(), "-D_GNU_SOURCE",
         f"-DGEMCRYPT_{arch.upper()}", f'-DCOMMIT="{label}"', "-I", shim, "-Iinclude", "-I.",
         "-I", harness.parent, HERE / "ours.c", harness, "build/native/libgemcrypt.a",
         "-o", whole], tree)
    run(["objcopy", "--keep-global-symbol", "add_commit", whole])
    return whole


def build(out: Path, prefix: str = "", commit: str | None = None) -> Path:
    """Return the program. out is relative to the checkout; prefix names a cross toolchain."""
    cpu = run([f"{prefix}gcc", "-dumpmachine"]).partition("-")[0]
    arch = {"x86_64": "x86", "aarch64": "arm64"}.get(cpu)
    if not arch:
        raise LabError(f"the benchmark needs x86-64 or arm64, not {cpu}")
    peers = [build_peer(prefix, arch, series, CHECKOUT / out / "peers")
             for series in ("6.12", "newest")]
    if commit:
        peers.append(build_commit(commit, arch, CHECKOUT / out / "peers"))
    run(["make", JOBS, out / "bench", f"NATIVE={out}", f"NATIVE_CC={prefix}gcc",
         f"NATIVE_FLAGS={AS_MODULE}{' -static' if prefix else ''}",
         f"BENCH_PEERS={' '.join(str(peer.relative_to(CHECKOUT)) for peer in peers)}"], CHECKOUT)
    return CHECKOUT / out / "bench"
