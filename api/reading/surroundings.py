"""The text around the displays of a manuscript. It is taken as it stands: no macro is expanded in it."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from finetti.symbolic.manuscript.displays import NEAR, Situated, last_line
from finetti.symbolic.manuscript.passages import Display, Passage, Row

# Comments and code.
_NO_LATEX = re.compile(r"(?<!\\)%.*|\\verb(.).*?\1|\\begin\{(verbatim|lstlisting|comment)\}(?s:.*?)\\end\{\2\}")
_NO_MARKDOWN = re.compile(r"<!--.*?-->|^[ \t]*%.*|^(```|~~~)(?s:.*?)^\1|(?<!\$)`[^`\n]+`(?!\$)", re.MULTILINE)
_MATHEMATICS = re.compile(
    r"""\\begin\{(?P<name>(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)\*?)\}
        .{0,20000}?\\end\{(?P=name)\}
    | \$\$.{0,20000}?\$\$ | \\\[.{0,20000}?\\\]
    | \$(?P<dollars>(?:[^$\n]|\n(?!\s*\n)){1,1000})\$(?!\$) | \\\((?P<round>.{1,1000}?)\\\)
    | (?P<escape>\\[\\$])""",
    re.DOTALL | re.VERBOSE,
)
_RELATION = re.compile(r"[=<>≤≥≠∈→]|\\(?:[lgn]eq?(?:slant)?|in|to|(?:right|down|up)arrow)(?![A-Za-z])")
_DEFINITION = re.compile(r":\s*=|=\s*:|colon|def|triangle|stackrel|overset")  # the splitter has these already
_FULL_STOP = re.compile(r"[.?!]\s")
_SENTENCE_END = re.compile(r"[.?!]\s|\$\$|\\\[|\\begin")
_INTERTEXT = re.compile(r"intertext\{((?:[^{}]|\{[^{}]*\})*)\}")
_SENTENCE = 400  # characters


class _Source:
    """One file, read from its start on."""

    def __init__(self, file: str, is_latex: bool) -> None:
        text = Path(file).read_text(encoding="utf-8-sig", errors="replace")
        self.text = (_NO_LATEX if is_latex else _NO_MARKDOWN).sub(lambda found: "\n" * found[0].count("\n"), text)
        self.starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        self.displays: dict[int, deque[re.Match[str]]] = defaultdict(deque)
        self.inline: deque[tuple[int, Display]] = deque()
        self.read = 0  # to the end of the latest display
        line = 0
        for found in _MATHEMATICS.finditer(self.text):
            while self.starts[line] <= found.start():
                line += 1
            if not (code := found["dollars"] or found["round"] or found["escape"]):
                self.displays[line].append(found)
            elif _RELATION.search(code) and not _DEFINITION.search(code):
                self.inline.append((found.start(), Display(file, line, (Row(code, line),), inline=True)))

    def start_of(self, line: int) -> int:
        return self.starts[min(line, len(self.starts)) - 1]

    def relations_before(self, place: int) -> Iterator[Display]:
        while self.inline and self.inline[0][0] < place:
            yield self.inline.popleft()[1]

    def situated(self, display: Display) -> Iterator[Display]:
        """The display, after the relations in the text before it."""
        found = self.displays[display.line].popleft() if self.displays[display.line] else None
        start, end = found.span() if found else (self.start_of(display.line), self.start_of(last_line(display) + 1))
        lead_in = _FULL_STOP.split(self.text[max(self.read, start - _SENTENCE) : start].rstrip())[-1]
        self.read = end
        yield from self.relations_before(start)
        between = " ".join(_INTERTEXT.findall(self.text, start, end))
        for code in between.split("$")[1::2]:
            yield Display(display.file, display.line, (Row(code, display.line),), inline=True)
        after = _SENTENCE_END.split(self.text[end : end + _SENTENCE].lstrip())[0]
        is_ended = bool(display.rows) and display.rows[-1].code.rstrip().endswith(".")
        follow_up = between + " " + after * (after[:1].islower() and not is_ended)
        name = found["name"] or "" if found else ""
        yield Situated(**vars(display), lead_in=lead_in, follow_up=follow_up, environment=name.rstrip("*"))


def surrounded(passages: Sequence[Passage], is_latex: bool) -> Iterator[Passage]:
    """With the sentence around each display, and the relations that stand in the text."""
    sources = {file: _Source(file, is_latex) for file in {passage.file for passage in passages}}
    for passage, following in zip(passages, [*passages[1:], None], strict=False):
        source = sources[passage.file]
        if isinstance(passage, Display) and not passage.inline:
            yield from source.situated(passage)
            if not following or following.file != passage.file:
                yield from source.relations_before(source.start_of(last_line(passage) + NEAR + 1))
        else:
            yield from source.relations_before(source.start_of(passage.line))
            yield passage
