# SPDX-License-Identifier: GPL-2.0-only
"""The body of af_alg.sh.  The argument is a directory that expected.py has filled.

Good input goes through libkcapi.  Bad input goes through a bare socket, since libkcapi would
catch some of it before the kernel saw it.
"""

import errno
import json
import os
import re
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lab import tap
from model import aead, gem
from shared import kcapi

POISON = b"\xa5"


class Message(NamedTuple):
    key: bytes
    iv: bytes
    aad: bytes
    plain: bytes
    sealed: bytes


def expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


@contextmanager
def refused(code: int, what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        expect(error.errno == code, f"{what}: {error}, not {errno.errorcode[code]}")
    else:
        raise AssertionError(f"{what} was accepted")


class Algorithm:
    """The tests of one template."""

    def __init__(self, name: str, messages: list[Message]) -> None:
        self.name = name
        self.messages = messages
        self.tag_size = len(messages[0].sealed) - len(messages[0].plain)
        self.sample = next(m for m in messages
                           if len(m.plain) >= 256 and (m.aad or not self.tag_size))

    @contextmanager
    def bound(self, inner: str = "aes") -> Iterator[socket.socket]:
        with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as tfm:
            tfm.bind(("aead" if self.tag_size else "skcipher", f"{self.name}({inner})"))
            yield tfm

    def request(self, message: Message, operation: int, data: bytes, out: bytearray,
                flags: int = 0) -> None:
        with self.bound() as tfm:
            tfm.setsockopt(socket.SOL_ALG, socket.ALG_SET_KEY, message.key)
            with tfm.accept()[0] as connection:
                connection.sendmsg_afalg([message.aad + data], op=operation, iv=message.iv,
                                         assoclen=len(message.aad), flags=flags)
                connection.recv_into(out)

    def invalid(self, what: str, operation: int, data: bytes, room: int, flags: int = 0) -> None:
        out = bytearray(POISON * room)
        with refused(errno.EINVAL, what):
            self.request(self.sample, operation, data, out, flags)
        # AF_ALG itself copies an AEAD's input to the output, before it calls the algorithm.
        copied = (self.sample.aad + data if self.tag_size else b"").ljust(room, POISON)
        expect(all(byte in (POISON[0], copy) for byte, copy in zip(out, copied, strict=False)),
               f"{what}: the output was written to")

    def agrees_with_the_model(self) -> None:
        for index, m in enumerate(self.messages):
            # Only sendmsg can carry more than the 16 pages of a pipe at once.
            access = kcapi.VMSPLICE if index % 2 and len(m.plain) < 32768 else kcapi.SENDMSG
            shape = f"key {len(m.key)}, AAD {len(m.aad)}, message {len(m.plain)}"
            with kcapi.Handle(f"{self.name}(aes)", self.tag_size) as handle:
                handle.set_key(m.key)
                expect(handle.crypt("encrypt", m.iv, m.aad, m.plain, access) == m.sealed,
                       f"wrong ciphertext: {shape}")
                expect(handle.crypt("decrypt", m.iv, m.aad, m.sealed, access) == m.plain,
                       f"wrong plaintext: {shape}")

    def reports_its_sizes_and_back_end(self) -> None:
        with kcapi.Handle(f"{self.name}(aes)", self.tag_size) as handle:
            expect(handle.call("blocksize") == 1, "the block size is not 1")
            expect(handle.call("ivsize") == len(self.sample.iv), "wrong IV size")
            if self.tag_size:
                expect(handle.call("authsize") == self.tag_size, "wrong tag size")
        impl = Path("/sys/module/gemcrypt/parameters/impl").read_text().strip()
        expect(f": {self.name}-{impl}(" in Path("/proc/crypto").read_text(),
               f"/proc/crypto has no {impl} driver")

    def refuses_wrong_key_sizes(self) -> None:
        good = (aead.KEY_SIZE,) if self.tag_size else gem.KEY_SIZES
        with self.bound() as tfm:
            for size in {0, 1, 15, 16, 17, 24, 31, 33, 48, 64}.difference(good):
                with refused(errno.EINVAL, f"a key of {size} bytes"):
                    tfm.setsockopt(socket.SOL_ALG, socket.ALG_SET_KEY, bytes(size))

    def refuses_short_input(self) -> None:
        least = aead.ALGORITHMS[self.name].min_size if self.tag_size else gem.MIN_SIZE
        for operation, limit in ((socket.ALG_OP_ENCRYPT, least),
                                 (socket.ALG_OP_DECRYPT, least + self.tag_size)):
            for size in {1, limit // 2, limit - 1} if limit else ():
                self.invalid(f"{size} bytes", operation, bytes(size), len(self.sample.aad) + 128)

    def refuses_partial_requests(self) -> None:
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 8):
            raise tap.Skip("this kernel does not mark them")
        for operation in (socket.ALG_OP_ENCRYPT, socket.ALG_OP_DECRYPT):
            self.invalid("an early read", operation, bytes(256), 256, socket.MSG_MORE)
            self.invalid("a short read", operation, bytes(256), 128)

    def refuses_other_tag_sizes(self) -> None:
        with self.bound() as tfm:
            for size in set(range(66)) - {self.tag_size}:
                with refused(errno.EINVAL, f"a tag of {size} bytes"):
                    tfm.setsockopt(socket.SOL_ALG, socket.ALG_SET_AEAD_AUTHSIZE, None, size)

    def refuses_forgeries_silently(self) -> None:
        m = self.sample
        # The ends of the message, and of each 16 bytes of tag and commitment.
        places = [0, *(edge + step for edge in range(len(m.plain), len(m.sealed), 16)
                       for step in (-1, 0)), len(m.sealed) - 1]
        forgeries = {f"byte {at}": m._replace(sealed=flipped(m.sealed, at)) for at in places}
        forgeries |= {"key": m._replace(key=flipped(m.key, 31)),
                      "nonce": m._replace(iv=flipped(m.iv, len(m.iv) - 1)),
                      "AAD": m._replace(aad=flipped(m.aad, 0))}
        with kernel_log() as log:
            for what, forgery in forgeries.items():
                out = bytearray(len(m.aad) + len(m.plain))
                with refused(errno.EBADMSG, f"a changed {what}"):
                    self.request(forgery, socket.ALG_OP_DECRYPT, forgery.sealed, out)
                expect(not any(m.plain[at:at + 8] in out for at in range(0, len(m.plain) - 7, 8)),
                       f"a changed {what} left plaintext in the output")
        ours = [line for line in log if re.search(f"gemcrypt|{self.name}", line)]
        expect(not ours, f"the kernel logged {ours}")

    def refuses_another_inner_cipher(self) -> None:
        # Camellia has AES's block and key sizes.
        with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as tfm:
            try:
                tfm.bind(("skcipher", "ecb(camellia-generic)"))
            except FileNotFoundError:
                raise tap.Skip("this kernel has no camellia") from None
        try:
            with self.bound("camellia"):
                raise AssertionError("it was instantiated over camellia")
        except OSError as error:
            expect(error.errno in (errno.ENOENT, errno.EINVAL), str(error))

    def tests(self) -> list[Callable[[], None]]:
        tests = [self.agrees_with_the_model, self.reports_its_sizes_and_back_end,
                 self.refuses_wrong_key_sizes, self.refuses_short_input]
        if self.name in ("daryainoor", "kc-xaes"):  # one of each type: the search is slow
            tests.append(self.refuses_another_inner_cipher)
        if self.tag_size:
            return [*tests, self.refuses_other_tag_sizes, self.refuses_forgeries_silently]
        return [*tests, self.refuses_partial_requests]


def flipped(data: bytes, at: int) -> bytes:
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1:]


@contextmanager
def kernel_log() -> Iterator[list[str]]:
    """Yield a list that, after the block, holds what the kernel logged during it."""
    lines: list[str] = []
    descriptor = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
    try:
        os.lseek(descriptor, 0, os.SEEK_END)
        yield lines
        with suppress(BlockingIOError):
            while True:
                lines.append(os.read(descriptor, 8192).decode())
    finally:
        os.close(descriptor)


def main(expected: Path) -> int:
    messages = json.loads((expected / "messages.json").read_text())
    return tap.report({
        f"{name} {test.__name__.replace('_', ' ')}": test for name, rows in messages.items()
        for test in Algorithm(name, [Message(*map(bytes.fromhex, row)) for row in rows]).tests()})


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
