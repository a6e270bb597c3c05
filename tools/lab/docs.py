# SPDX-License-Identifier: GPL-2.0-only
"""Take the commands out of the manual, so that tests run exactly what it shows."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

from .host import CHECKOUT, LabError

RST_HEADING = r"^(?P<title>\S.*)\n(?P<rule>[=~^-])(?P=rule){2,}$"
RST_BLOCK = (r"^(?P<indent> *)\.\. code(?:-block)?:: (?P<language>\w+)\n(?: +:.*\n)*"
             r"(?P<body>(?:\n|(?P=indent) +.*\n)+)")
MD_HEADING = r"^#+ (?P<title>.*)$"
MD_BLOCK = r"^```(?P<language>\w*)\n(?P<body>(?:.*\n)*?)```$"


def blocks(page: str | Path, section: str | None = None, language: str = "sh") -> list[str]:
    """Return a page's code blocks in a language, or only those directly under one heading.

    A block is ".. code-block:: sh" in reStructuredText, and a fence marked "sh" in Markdown.
    """
    path = CHECKOUT / page
    pattern = f"{MD_BLOCK}|{MD_HEADING}" if path.suffix == ".md" else f"{RST_BLOCK}|{RST_HEADING}"
    found, title = [], None
    for match in re.finditer(pattern, path.read_text(), re.MULTILINE):
        if match["title"]:
            title = match["title"]
        elif match["language"] == language and section in (None, title):
            found.append(textwrap.dedent(match["body"]).strip("\n") + "\n")
    if not found:
        raise LabError(f"{page} has no {language} block" + (f" under '{section}'" * bool(section)))
    return found


def commands(page: str | Path, section: str | None = None) -> str:
    """Return the sh blocks as one script."""
    return "".join(blocks(page, section))


def save(page: str | Path, sections: Iterable[str], directory: Path) -> None:
    """Write each section's commands to a file of its name, for a guest's script to source."""
    directory.mkdir()
    for section in sections:
        (directory / section).write_text(commands(page, section))
