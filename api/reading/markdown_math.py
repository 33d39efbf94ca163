"""Finding the mathematics and the directives of a Markdown document."""

import re
from bisect import bisect_right

from finetti.reading.macros import DEFINERS
from finetti.reading.tex_passages import Reader
from finetti.reading.tex_rows import DISPLAYS
from finetti.reading.tex_tokens import DIRECTIVE, Source, Token

_MARGIN = r"^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?"
_SAME_PARAGRAPH = r"\n(?![ \t>]*(?:\n|```|~~~))"
_NAMES = "|".join(map(re.escape, sorted(DISPLAYS | {"aligned", "subequations"})))
_COMMANDS = "|".join(map(re.escape, [*DEFINERS, "\\let"]))
# The rule for $...$ is Pandoc's, which keeps prices out: no space inside either sign, and no digit after.
_PIECE = re.compile(
    rf"""
      {_MARGIN}(?:
          (?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}})(?P<language>.*)
        | (?P<environment>\\begin\{{(?:{_NAMES})\}})
        | (?P<bracket>\\\[)
        | (?P<definition>{_COMMANDS})(?![A-Za-z])
        | (?P<percent>%+[ \t]*(?i:finetti)[ \t]*:.*)
      )
    | <!--(?P<comment>(?s:.*?))-->
    | (?P<unclosed><!--)
    | <(?P<html>pre|code|script|style)\b(?:[^<]|<(?!/?(?P=html)))*+</(?P=html)>
    | (?<!`)(?P<ticks>`+)(?!`)(?:.|{_SAME_PARAGRAPH})*?(?<!`)(?P=ticks)(?!`)
    | (?P<dollars>\$\$)
    | \$`(?P<quoted>[^`\n]+)`\$
    | \$(?!\s)(?P<inline>(?:[^$\\\n`]|\\.|{_SAME_PARAGRAPH})+)(?<!\s)\$(?!\d)
    | \\\((?P<round>(?:[^\\\n]|\\[^()]|{_SAME_PARAGRAPH})+)\\\)
    | \\.
    """,
    re.MULTILINE | re.VERBOSE,
)
_DOLLARS = re.compile(r"((?:[^$\\]|\\.|\$(?!\$))*+)\$\$(?:[ \t]*\{#([^\s}]+)[^}\n]*\})?", re.DOTALL)
_BRACKET = re.compile(r"((?:[^\\]|\\[^][])*+)\\\][ \t]*$", re.MULTILINE)
_NEW_PARAGRAPH = re.compile(r"\S[ \t]*\n[ \t>]*\n\s*(?:#|[A-Z][a-z]|[a-z]{3}|[a-z]{2} [a-z]{2})")
_COMMENT = re.compile(r"<!--(.*?)-->", re.DOTALL)


class Markdown:
    def __init__(self, text: str, file: str, reader: Reader) -> None:
        self.text, self.file, self.reader = text, file, reader
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._whole = Source(text, file)

    def read(self) -> None:
        position = 0
        while piece := _PIECE.search(self.text, position):
            position = self._take(piece)

    def _token(self, text: str, position: int) -> Token:
        return Token(text, self.file, bisect_right(self._starts, position))

    def _take(self, piece: re.Match[str]) -> int:
        """Gives the position to go on from."""
        kind = piece.lastgroup or ""
        if piece["fence"]:
            return self._fence(piece)
        if kind == "dollars":
            body = _DOLLARS.match(self.text, piece.end())
            if body is None or _NEW_PARAGRAPH.search(body[1]):
                raise self._token("$$", piece.start()).error(
                    "this $$ is not closed in its paragraph; add the missing $$, or write \\$ for a dollar sign"
                )
            self._formula("$$", piece.start(), *body.span(1), label=body[2] or "")
            return body.end()
        if kind == "environment":
            closing = piece[kind].replace("\\begin", "\\end")
            if (end := self.text.find(closing, piece.end())) < 0:
                raise self._token("$$", piece.start()).error(
                    f"this {piece[kind]} is never closed; add the missing {closing}"
                )
            self._formula("$$", piece.start(), piece.start(kind), end + len(closing))
            return end + len(closing)
        if kind == "unclosed":
            raise self._token("<!--", piece.start()).error("this <!-- is never closed; add the missing -->")
        if kind == "bracket":
            return self._bracket(piece)
        if kind == "definition":
            self._whole.position = piece.start(kind)
            self.reader.definition(self._whole)
            return self._whole.position
        if kind in ("percent", "comment"):
            self._directive(piece[kind], piece.start())
        elif kind in ("quoted", "inline", "round") and re.search(r"[\\:≔≕≜]", piece[kind]):
            self._formula("$", piece.start(), *piece.span(kind))
        return piece.end()

    def _fence(self, piece: re.Match[str]) -> int:
        closing = re.compile(rf"^[ \t>]*{piece['fence']}+[ \t]*$", re.MULTILINE).search(self.text, piece.end())
        if re.fullmatch(r"math|\{\.?math\}", piece["language"].strip()):
            if closing is None:
                raise self._token("$$", piece.start()).error(
                    f"this fence is never closed; add the missing {piece['fence']}"
                )
            self._formula("$$", piece.start(), piece.end(), closing.start())
        return closing.end() if closing else len(self.text)

    def _bracket(self, piece: re.Match[str]) -> int:
        """In running text \\[ is an escaped bracket, as in \\[1\\] Pitman."""
        body = _BRACKET.match(self.text, piece.end())
        if body and not _NEW_PARAGRAPH.search(body[1]):
            self._formula("$$", piece.start(), *body.span(1))
            return body.end()
        if re.compile(r"[ \t]*\n").match(self.text, piece.end()):
            raise self._token("\\[", piece.start()).error("this \\[ is never closed; add \\] on a line of its own")
        return piece.end()

    def _directive(self, comment: str, position: int) -> None:
        if directive := DIRECTIVE.match(comment):
            self.reader.directive(self._token("%" + " ".join(directive[1].split()), position))

    def _formula(self, sign: str, position: int, start: int, end: int, label: str = "") -> None:
        opening = self._token(sign, position)
        code = self.text[start:end]
        margin = re.compile(r"[ \t>]*").match(self.text, self._starts[opening.line - 1])
        if quotes := margin[0].count(">") if margin else 0:
            code = re.sub(rf"\n(?:[ \t]*>){{1,{quotes}}}", "\n", code)
        for comment in _COMMENT.finditer(self.text, start, end):
            self._directive(comment[1], comment.start())
        code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), code)
        code = re.sub(r"\(\\#(eq:[\w/-]+)\)", r"\\label{\1}", code)  # bookdown's label
        self.reader.formula(Source(code, self.file, self._token(sign, start).line), opening, label)
