# SPDX-License-Identifier: GPL-2.0-only
"""Usage: random_steps.py FIRST_SEED COUNT [SECONDS].  Run this only in a guest.

Each seed makes a random volume, and takes random steps with it.  After each step, every synced
sector must read back, unless a command named it and did not exit with 0.  Even then, a sector may
have changed only if the test damaged it, or if its last write was only in the journal.
"""

import contextlib
import itertools
import mmap
import os
import random
import re
import struct
import subprocess
import sys
import time
from pathlib import Path

from rescue.journal import Image
from shared.luks import metadata

STEPS = 50
HEADER = 1 << 20
DISK, DATA = "/dev/mapper/disk", "/dev/mapper/data"
KEY = ["--key-file", "passphrase"]
FAILS = "fails"  # in place of a sector's version


class Violation(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Violation(message)


def shell(*command, stdin=None):
    return subprocess.run(command, input=stdin, check=True, capture_output=True, text=True).stdout


class Run:
    """One volume, and what it may hold.  A sector's version is the step that wrote it, or 0."""

    def __init__(self, seed):
        self.random, self.log, self.version = random.Random(seed), [], 0
        self.is_open = False
        self.allowed = {}  # for a sector, what a read may give, if not just version 0
        self.history = {}  # all the versions that it has had
        self.unsynced = {}
        self.in_journal = set()  # sectors whose last write may be nowhere else
        self.damaged = False  # so open may ask for a repair
        self.spoiled = False  # so an entry of the journal may differ from its place
        self.loss_is_owed = False  # a repair found one, but was stopped before it could exit
        self.repair_was_stopped = self.may_die = False
        self.headers = []
        # With both, nothing can show that a damaged entry names the wrong sector.
        self.renumbered = self.stamp_is_lost = False
        self.headers_are_stale = self.half_done = False
        self.fault = []  # what the next command runs under
        self.before_the_fault = []  # the places, when a sector of the disk went bad

        choose = self.random.choice
        self.sector = choose([512, 1024, 4096, 4096])
        self.size = self.random.randrange(16, 64) * 4096
        self.most = self.size  # the most that any resize has asked for
        self.room = choose([1 << 19] * 7 + [9 << 20])
        self.detached = choose([[], [], ["--header", "header"]])
        Path("passphrase").write_text("model")
        Path("header").unlink(missing_ok=True)
        # The journal's size follows from the device's, which can shrink afterwards.
        with open("image", "wb") as image:
            image.truncate(choose([16, 30, 70]) << 20)
        self.command("format", "--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000", "--offset=2048",
                     f"--cipher={choose(['kcxaes', 'kcxaes', 'xaes', 'ctxplus', 'nc1'])}",
                     f"--sector-size={self.sector}", f"--device-size={self.size}", *KEY,
                     *self.detached, "image", expect=[0])
        self.file = os.open("image", os.O_RDWR)
        self.layout = Image(os.pread(self.file, 4096, HEADER))
        self.journal = range(HEADER + self.layout.journal.start, HEADER + self.layout.journal.stop)
        self.record = struct.unpack_from("<H", self.layout.bytes, 10)[0]
        self.data = self.journal.stop + (16 << 20) // self.sector * self.record
        os.ftruncate(self.file, self.data + self.room)
        self.loop = shell("losetup", "--find", "--show", "image").strip()
        shell("dmsetup", "create", "disk", stdin=self.table())
        self.back_up_header()

    def end(self):
        shell("dmsetup", "remove_all")
        shell("losetup", "--detach", self.loop)
        os.close(self.file)

    def table(self, bad=None):
        total = (self.data + self.room) // 512
        if bad is None:
            return f"0 {total} linear {self.loop} 0"
        return (f"0 {bad} linear {self.loop} 0\n{bad} 1 error\n"
                f"{bad + 1} {total - bad - 1} linear {self.loop} {bad + 1}")

    def command(self, action, *arguments, expect):
        """Run gemcrypt-volume.  Under a fault it may fail in any way, but must not crash."""
        done = subprocess.run([*self.fault[1:], os.environ["VOLUME"], action, "-q", *arguments],
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              timeout=300, check=False)
        if action != "status" or done.returncode:
            self.log.append(f"  {action} {' '.join(arguments)}: {done.returncode}\n{done.stdout}")
        require(done.returncode in expect or self.fault and done.returncode in (1, 2, 4, 6, -9),
                f"{action} exited with {done.returncode}")
        return done.returncode, done.stdout

    # What the volume may hold

    def sectors(self):
        return range(self.size // self.sector)

    def may_be(self, sector):
        return self.allowed.setdefault(sector, {0})

    def content(self, sector, version):
        return struct.pack("<II", sector, version) * (self.sector // 8)

    def version_of(self, sector, data):
        version = struct.unpack_from("<I", data, 4)[0]
        expected = self.content(sector, version) if version else bytes(self.sector)
        require(data == expected, f"sector {sector} holds what was never written")
        return version

    def named(self, output, reason):
        return {sector
                for first, last in re.findall(rf"bytes (\d+) to (\d+):? (?:{reason})", output)
                for sector in range(int(first) // self.sector, int(last) // self.sector + 1)}

    def excuses(self, status, output):
        """Return what else each sector may hold, now that a command has reported a loss."""
        named = self.named(output, "the last write is lost|the journal has other data")
        return {sector: self.history.get(sector, set()) | {0, FAILS}
                for sector in {*self.allowed, *self.in_journal}
                if status and (sector in named or "to unknown sectors" in output
                               or named and self.renumbered and self.stamp_is_lost)
                and (sector in self.in_journal or FAILS in self.may_be(sector))}

    def places(self):
        """Return each sector's record and data as they lie on the disk, outside the journal."""
        return [os.pread(self.file, self.record, self.journal.stop + sector * self.record)
                + os.pread(self.file, self.sector, self.data + sector * self.sector)
                for sector in self.sectors()]

    def kernel_gave_up(self):
        """It replays the oldest write first, so what it last put in a place may be outdated."""
        self.in_journal |= {sector for sector, (before, after) in enumerate(
            zip(self.before_the_fault, self.places(), strict=False)) if before != after}

    def compare(self, found, excuses):
        for sector, version in found.items():
            allowed = self.allowed.get(sector, {0}) | excuses.get(sector, set())
            require(version in allowed, f"sector {sector} gives {version}, and not {allowed}")

    def read(self, fd, first, count):
        """Return the versions of these sectors of the open volume."""
        with mmap.mmap(-1, count * self.sector) as buffer:
            try:
                os.preadv(fd, [buffer], first * self.sector)
                return self.versions(buffer, first)
            except OSError:
                if count == 1:
                    return {first: FAILS}
        half = count // 2
        return self.read(fd, first, half) | self.read(fd, first + half, count - half)

    def versions(self, data, first=0):
        return {first + n: self.version_of(first + n, data[n * self.sector:(n + 1) * self.sector])
                for n in range(len(data) // self.sector)}

    def check_by_kernel(self):
        fd = os.open(DATA, os.O_RDONLY | os.O_DIRECT)
        try:
            size = os.lseek(fd, 0, os.SEEK_END)
            require(self.size <= size <= self.most, f"it has {size} bytes, and not {self.size}")
            self.size = size
            self.compare(self.read(fd, 0, len(self.sectors())), {})
        finally:
            os.close(fd)

    def check_by_rescue(self):
        """Return the sectors that fail on the disk."""
        done = subprocess.run([*self.fault[1:], os.environ["VOLUME"].replace("-volume", "-rescue"),
                               *KEY, *self.detached, "--skip-unreadable", DISK, "-"],
                              capture_output=True, timeout=300, check=False)
        status, output = done.returncode, done.stderr.decode()
        self.log.append(f"  rescue: {status}\n{output}")
        require(status in (0, 4) or self.fault and status in (1, 3, -9), "rescue failed")
        found, failed = self.versions(done.stdout), self.named(output, "fail auth")
        unread = self.named(output, "are unreadable")
        require(status or not failed | unread, "rescue exited with 0 over a loss")
        require(self.fault or not unread, "rescue could not read a good disk")
        excuses = self.excuses(status, output)
        if status in (0, 4) and not (self.fault and "nothing gives the size" in output):
            for sector in self.sectors()[len(found):]:
                require(status and "nothing gives the size" in output, "rescue truncated it")
                found[sector] = FAILS
        found |= dict.fromkeys(failed, FAILS)
        self.compare({sector: version for sector, version in found.items()
                      if sector in self.sectors() and sector not in unread}, excuses)
        return failed & set(self.sectors())

    def check(self):
        if self.is_open and self.command("status", "data", expect=[0, 1])[0]:
            require(self.may_die, "the open volume is dead")
            self.command("close", "data", expect=[0])
            self.is_open, self.unsynced = False, {}
            self.kernel_gave_up()
        if self.is_open:
            self.check_by_kernel()
        else:
            self.check_by_rescue()

    # The steps

    def synced(self):
        self.allowed |= {sector: {version} for sector, version in self.unsynced.items()}
        self.unsynced = {}

    def write(self, sync=None):
        # Few sectors, so that they are written again and again; and the last ones
        first = self.random.choice([*range(8), *self.sectors()[-3:]])
        sectors = self.sectors()[first:first + self.random.choice([1, 1, 2, 5, 30])]
        sync = self.random.random() < 0.8 if sync is None else sync
        self.version += 1
        self.log.append(f"  {sectors} get {self.version}, sync {sync}")
        for sector in sectors:
            self.may_be(sector).add(self.version)
            self.history.setdefault(sector, set()).add(self.version)
            self.in_journal.add(sector)
        fd = os.open(DATA, os.O_WRONLY | os.O_DIRECT)
        with mmap.mmap(-1, len(sectors) * self.sector) as buffer:
            buffer[:] = b"".join(self.content(sector, self.version) for sector in sectors)
            try:
                os.pwrite(fd, buffer, first * self.sector)
                self.unsynced |= dict.fromkeys(sectors, self.version)
                if sync:
                    os.fsync(fd)
                    self.synced()
            except OSError:
                require(self.fault, "a write failed")
                self.unsynced = {}
        os.close(fd)

    def close(self):
        self.command("close", "data", expect=[0])
        self.is_open = False
        if not self.fault:
            self.synced()
            self.in_journal = set()
        self.unsynced = {}
        self.tidy_up()

    def tidy_up(self):
        """Whatever was killed, the volume closes."""
        fault, self.fault = self.fault, []
        if fault:
            self.command("close", "data", expect=[0, 4])
        self.fault = fault
        require(shell("dmsetup", "ls").split()[::2] == ["disk"], "a mapping is left")

    def snapshot(self):
        shell("dmsetup", "suspend", "--nolockfs", "disk")
        image = bytearray(os.pread(self.file, self.data + self.room, 0))
        shell("dmsetup", "resume", "disk")
        return image

    def crash_to(self, image):
        self.command("close", "data", expect=[0])
        os.pwrite(self.file, image, 0)
        self.is_open, self.unsynced = False, {}

    def crash(self):
        self.crash_to(self.snapshot())

    def crash_late(self):
        """The power fails when all has reached its place, but the journal still has it."""
        self.write(sync=True)
        journal = self.snapshot()[self.journal.start:self.journal.stop]
        self.close()
        os.pwrite(self.file, journal, self.journal.start)

    def crash_in_a_write(self):
        before, allowed = self.snapshot(), {key: set(value) for key, value in self.allowed.items()}
        self.write(sync=True)
        after = self.snapshot()
        # The kernel copies a write to its place only once the journal has it whole.
        if before[self.journal.stop:] == after[self.journal.stop:]:
            unit = self.random.choice([512, 4096])
            for at in self.journal[::unit]:
                if self.random.random() < 0.4:
                    after[at:at + unit] = before[at:at + unit]
            for sector, versions in self.allowed.items():
                versions |= allowed.get(sector, {0})
        self.crash_to(after)

    def crash_after_a_suspend(self):
        self.suspend()
        self.crash_in_a_write()

    def suspend(self):
        """As luksSuspend and luksResume do"""
        for action, name in (("suspend", "data"), ("suspend", "data_dif"),
                             ("resume", "data_dif"), ("resume", "data")):
            shell("dmsetup", action, name)
        self.synced()
        self.in_journal = set()

    def open(self):
        status, output = self.command("open", *KEY, *self.detached, DISK, "data",
                                      expect=[0, 6] if self.damaged else [0])
        self.is_open = not status
        if "the kernel could not write" in output and self.may_die:
            self.kernel_gave_up()
        if status:
            self.tidy_up()
        else:
            self.in_journal, self.repair_was_stopped = set(), False
        if not status and "cannot be read past" in output:
            # An old header may have left out those very sectors, which could not be read.
            self.close()
        if status and not self.fault:
            self.repair()
            self.open()

    def repair(self):
        if not self.repair_was_stopped:
            Path("repair.undo").unlink(missing_ok=True)
        status, output = self.command("repair", *KEY, *self.detached, "--undo-file=repair.undo",
                                      DISK, expect=[0, 6] if self.damaged else [0])
        require(status or not self.loss_is_owed, "repair forgot a loss")
        for sector, versions in self.excuses(status, output).items():
            self.allowed[sector] |= versions
        finished = not status or status == 6 and "run fsck" in output
        if guess := re.search(r"(?s)Nothing gives the size.*a size of (\d+)", output):
            # It may take in what a resize had begun to write, or leave out damaged sectors.
            sectors = sorted((len(self.sectors()), int(guess[1]) // self.sector))
            for sector in range(*sectors):
                require(sector not in self.sectors() or FAILS in self.may_be(sector),
                        "repair left out a good sector")
                self.allowed[sector] = {0, FAILS}
            self.size = min(self.size, int(guess[1]))
        self.damaged = self.repair_was_stopped = not finished
        self.loss_is_owed = not finished and (self.loss_is_owed or "may have been lost" in output)
        if finished:
            self.in_journal = set()
            self.renumbered = self.stamp_is_lost = False

    def reencrypt(self):
        """Whatever stops it, rescue reads all that it did, and a second run finishes it."""
        header = Path("header" if self.detached else "image")
        before = metadata(header.read_bytes())["digests"]
        may_find_damage = (self.damaged or self.spoiled or self.headers_are_stale
                           or any(FAILS in self.may_be(sector) for sector in self.sectors()))
        status, output = self.command("reencrypt", *KEY, *self.detached, DISK,
                                      expect=[0] + [6] * may_find_damage)
        bad = self.named(output, "bad tag")
        self.compare(dict.fromkeys(bad, FAILS), {})
        for sector in self.named(output, "disk error"):
            require(self.fault, "reencrypt could not read a good disk")
            self.allowed[sector], self.spoiled = self.may_be(sector) | {FAILS}, True
        # Loading the header mends a copy that was left behind.
        subprocess.run(["cryptsetup", "isLuks", header if self.detached else DISK], check=True)
        after = metadata(header.read_bytes())
        require(status or after["digests"] != before or self.half_done, "the key is the same")
        was_half_done, self.half_done = self.half_done, "requirements" in after["config"]
        require(not self.half_done or status, "reencrypt exited with 0 before it had finished")
        if after["digests"] != before:
            self.headers, self.in_journal = [], set()
            self.damaged = self.repair_was_stopped = False
        # Any sector may have been on its way from the journal to its place.
        if self.half_done or was_half_done:
            self.in_journal = set(self.sectors() if self.half_done else ())
        if not self.half_done and not self.headers:
            self.back_up_header()

    def resize(self):
        size = min(self.size + self.random.choice([1, 9, 40, 4000]) * 4096, self.room)
        self.most = max(self.most, size)
        status, output = self.command("resize", *KEY, *self.detached, f"--device-size={size}",
                                      "data", expect=[0, 1] + [6] * (self.damaged or self.spoiled))
        if not status:
            self.size = size
        elif status == 1 and not self.fault:
            require("written further" in output and size < self.most, "resize failed")
        self.thaw()

    def thaw(self):
        """If even the child that suspends the volume was killed, any command resumes it."""
        fault, self.fault = self.fault, []
        if fault and "Suspended" in shell("dmsetup", "info", "-c", "-o", "suspended", "data_dif"):
            self.command("scrub", "data", expect=[0, 1, 6])
        self.fault = fault

    def scrub(self, *options):
        status, output = self.command("scrub", *options, "data", expect=[0, 6])
        bad = self.named(output, "bad tag")
        self.compare(dict.fromkeys(bad, FAILS), {})
        if options:
            for sector in bad:
                self.may_be(sector).add(0)
        self.thaw()
        if not self.fault and "until that repair" not in output:
            missed = self.check_by_rescue() - (bad if status else set())
            require(not missed, f"scrub missed {missed}")

    def erase(self):
        self.scrub("--erase")

    def flip(self, at):
        bit = self.random.randrange(8)
        self.log.append(f"  byte {at}")
        os.pwrite(self.file, bytes([os.pread(self.file, 1, at)[0] ^ 1 << bit]), at)

    def damage_sector(self):
        # Those at the edges of earlier sizes matter most.
        edges = [size // self.sector - back for size, _ in self.headers for back in (0, 1)]
        sector = self.random.choice([sector for sector in (*range(8), *edges, self.sectors()[-1])
                                     if sector in self.sectors()])
        self.may_be(sector).add(FAILS)
        self.unsynced.pop(sector, None)
        if self.random.random() < 0.5:
            self.flip(self.data + sector * self.sector + self.random.randrange(self.sector))
        else:
            self.flip(self.journal.stop + sector * self.record + self.random.randrange(self.record))
        self.spoiled = True

    def damage_journal(self):
        self.repair_was_stopped = False
        section_size = len(self.journal) // self.layout.sections
        starts = self.journal[::section_size]
        used = [at for at in starts if os.pread(self.file, 4, at + 4) != b"\xff" * 4]
        start = self.random.choice(used or starts)
        kind = self.random.choice(["number", "list", "data", "zero list", "zero data", "zero all"])
        self.log.append(f"  {kind} of the section at {start}")
        self.renumbered |= kind in ("number", "list")
        self.stamp_is_lost |= kind in ("data", "zero data")
        note = self.note()
        if kind.startswith("zero"):
            os.pwrite(self.file, bytes(section_size if kind == "zero all" else 512),
                      start + 4096 * (kind == "zero data"))
        else:
            self.flip(start + {"number": self.random.choice([0, 0, 4]),
                               "list": self.random.randrange(512),
                               "data": 4096 + self.random.randrange(512)}[kind])
        self.damaged = True
        # The repair that was stopped has reported the loss, and only its note remembers it.
        self.loss_is_owed &= note != (b"gemcrypt", True) or self.note() == note

    def note(self):
        """Return the first sector's stamp, and whether a repair's note there tells of a loss."""
        sector = os.pread(self.file, 512, self.journal.start)
        return sector[504:], bool(sector[24])

    def damage_superblock(self):
        self.repair_was_stopped = False
        self.flip(HEADER + self.random.randrange(29))
        self.damaged = True

    def back_up_header(self):
        self.headers.append((self.size, Path("header" if self.detached else "image")
                             .read_bytes()[:1 << 15]))

    def restore_header(self):
        with open("header" if self.detached else "image", "r+b") as file:
            file.write(self.random.choice(self.headers)[1])
        self.headers_are_stale = True
        # After an unfinished resize, nothing may say where the volume ends.
        self.damaged |= self.most > self.size

    @contextlib.contextmanager
    def bad_sector(self):
        at = self.random.choice([
            self.random.randrange(HEADER, self.journal.start), self.random.choice(self.journal),
            self.journal.start + self.random.randrange(8192),
            self.journal.stop + self.random.randrange(8) * self.record,
            self.journal.stop + self.size // self.sector * self.record,
            self.data + self.random.randrange(8) * self.sector,
            self.data + min(self.size + self.random.randrange(8192), self.room - 1024)])
        self.log.append(f"  byte {at} fails")
        self.fault = ["read or write"]
        # Beyond the volume's end, nothing may harm it.
        self.may_die = at < self.data + self.size
        self.before_the_fault = self.places()
        for table in (self.table(at // 512), None, self.table()):
            if table:
                shell("dmsetup", "reload", "disk", stdin=table)
                shell("dmsetup", "resume", "disk")
            else:
                yield

    @contextlib.contextmanager
    def injected(self):
        call, effect, calls = self.random.choice([
            ("pread64", "error=EIO", 60), ("pwrite64", "error=EIO", 12), ("fsync", "error=EIO", 8),
            ("pwrite64", "signal=KILL", 12), ("fsync", "signal=KILL", 8),
            ("ioctl", "signal=KILL", 40)])
        calls *= 3 if self.log[-1] == "reencrypt" else 1
        when = self.random.randrange(1, calls) + 3 * (call == "pread64")
        again = self.random.choice(["", "", f"..{when + 1}"]) * (call == "pread64")
        self.fault = [call.lstrip("p"), "strace", "-f", "-o", "/dev/null", f"-etrace={call}",
                      f"-einject={call}:{effect}:when={when}{again}"]
        self.log.append(f"  under {self.fault[-1]}")
        yield

    def step(self):
        steps = {self.write: 12, self.close: 2, self.crash: 2, self.crash_late: 2,
                 self.crash_in_a_write: 2, self.crash_after_a_suspend: 1, self.suspend: 2,
                 self.resize: 3, self.scrub: 2, self.erase: 1, self.damage_sector: 2,
                 self.damage_journal: 0.5, self.back_up_header: 1} if self.is_open else {
            self.open: 6, self.repair: 1, self.check_by_rescue: 1, self.damage_sector: 1,
            self.damage_journal: 3, self.damage_superblock: 0.5, self.restore_header: 1,
            self.reencrypt: 2}
        if self.half_done:
            steps = {self.reencrypt: 3, self.check_by_rescue: 1}
        step = self.random.choices(list(steps), list(steps.values()))[0]
        faults = [contextlib.nullcontext] * 3
        if step in (self.write, self.close, self.resize, self.scrub, self.erase, self.open,
                    self.repair, self.check_by_rescue, self.reencrypt):
            faults += [self.bad_sector] + [self.injected] * (step != self.write)
        self.log.append(step.__name__)
        self.may_die = False
        with self.random.choice(faults)():
            step()
        self.fault = []
        self.check()


def main(first, count, seconds=None):
    start, steps = time.monotonic(), 0
    for seed in itertools.islice(itertools.count(first), count):
        if seconds and time.monotonic() - start > seconds:
            break
        run = Run(seed)
        try:
            for _ in range(STEPS):
                run.step()
                steps += 1
        except Violation as violation:
            print("\n".join(line.rstrip() for line in run.log))
            print(f"seed {seed} violates the model: {violation}")
            return
        run.end()
    print(f"{steps} steps kept to the model")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
