"""Reads the manual's pages and their examples."""

from __future__ import annotations

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


class Example(NamedTuple):
    page: Path
    language: str
    number: int  # among the page's examples in that language, from 1
    text: str


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def examples() -> list[Example]:
    """An indented block is commands. A fence with no language holds output or pseudocode."""
    found: list[Example] = []
    for page in PAGES:
        blocks = re.findall(r"^```(\w*)\n((?s:.*?))^```|^\n((?: {4}.*\n)+)", read(page), re.MULTILINE)
        for language, text, indented in blocks:
            if indented:
                language, text = "sh", textwrap.dedent(indented)
            number = 1 + sum((each.page, each.language) == (page, language) for each in found)
            found.append(Example(page, language, number, text))
    return [each for each in found if each.language not in ("", "text")]


def lines_of(example: Example) -> list[str]:
    """Without comments that follow a `# `."""
    lines = (re.sub(r"(^|\s+)# .*", "", line) for line in example.text.splitlines())
    return [line for line in lines if line]
