# SPDX-License-Identifier: GPL-2.0-only
"""Read and write the Test Anything Protocol."""

import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .host import LabError

RESULT = re.compile(r"(not )?ok \d+ *(?:- )?(.*?)( *# SKIP.*)?", re.IGNORECASE)


@dataclass
class Tap:
    """The names of the tests in one or more TAP streams, by outcome."""

    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    planned: int = 0

    def check(self, *, skips: bool = False) -> "Tap":
        """Raise LabError unless something passed, nothing failed and the plans were met."""
        count = len(self.passed) + len(self.failed) + len(self.skipped)
        if self.failed:
            raise LabError(f"failed: {'; '.join(self.failed)}")
        if self.skipped and not skips:
            raise LabError(f"skipped: {'; '.join(self.skipped)}")
        if count != self.planned or not self.passed:
            raise LabError(f"{self.planned} tests planned, {count} reported")
        return self


def parse(text: str) -> Tap:
    """Collect the top-level results.  Indented subtests and other lines are ignored."""
    tap = Tap()
    for line in text.splitlines():
        if plan := re.match(r"1\.\.(\d+)( *# SKIP.*)?", line):
            tap.planned += int(plan[1])
            if plan[2]:
                tap.planned += 1
                tap.skipped.append(line)
        elif line.startswith("Bail out!"):
            tap.failed.append(line)
        elif result := RESULT.fullmatch(line):
            outcome = tap.failed if result[1] else tap.skipped if result[3] else tap.passed
            outcome.append(result[2])
    return tap


class Skip(Exception):
    """A test that report() runs cannot be done here."""


def report(tests: Mapping[str, Callable[[], None]]) -> int:
    """Run tests, print each outcome under its name, and return the exit status."""
    status = 0
    for number, (name, test) in enumerate(tests.items(), 1):
        line = f"ok {number} {name}"
        try:
            test()
        except Skip as reason:
            line += f" # SKIP {reason}"
        except (AssertionError, OSError):
            status = 1
            line = re.sub("(?m)^(?=.)", "# ", traceback.format_exc()) + f"not {line}"
        print(line, flush=True)
    print(f"1..{len(tests)}")
    return status
