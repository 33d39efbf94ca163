"""The parts of a manuscript that matter, in the order in which they stand."""

from dataclasses import dataclass

LATEX_SUFFIXES = (".tex", ".ltx")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")
SUFFIXES = LATEX_SUFFIXES + MARKDOWN_SUFFIXES


@dataclass(frozen=True)
class Row:
    """What stands between two \\\\, with macros expanded and without comments, \\label, \\tag and \\nonumber.

    `code` starts on `line`, and keeps its line ends and its &.
    """

    code: str
    line: int
    label: str = ""
    tag: str = ""


@dataclass(frozen=True)
class Display:
    """An `inline` formula is read only for its definitions. `trouble` says why a display cannot be read at all."""

    file: str
    line: int
    rows: tuple[Row, ...]
    inline: bool = False
    trouble: str = ""


@dataclass(frozen=True)
class Directive:
    """What follows `finetti:` in a comment. Macros are expanded in it."""

    file: str
    line: int
    text: str


Passage = Display | Directive
