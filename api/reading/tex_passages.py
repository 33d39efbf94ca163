"""Finding the displays and directives among the tokens of a LaTeX document."""

import re

from finetti.reading.tex_expansion import Expander
from finetti.reading.tex_files import Folder
from finetti.reading.tex_rows import DISPLAYS, environment, rows
from finetti.reading.tex_tokens import PARAGRAPH, Source, Stream, Token, spelled
from finetti.symbolic.manuscript.passages import Directive, Display, Passage

_DEFINING = re.compile(r":\s*=|=\s*:|\\(?:coloneqq|eqqcolon|triangleq)|[≔≕≜]")
_CLOSING = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_ONE_PARAGRAPH = ("$", "$$", "\\)")
_INLINE = ("$", "\\(", "\\begin{math}")
_VERBATIM = {
    "verbatim", "Verbatim", "BVerbatim", "lstlisting", "minted", "comment", "alltt", "filecontents", "Sinput",
    "Soutput", "CCSXML",
}  # fmt: skip
_DELIMITED = r"(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|([^\s{]).*?\1)"
_LITERAL = {
    "\\verb": re.compile(r"\*?(.).*?\1"),
    "\\Verb": re.compile(r"\*?(?:\[.*?\])?" + _DELIMITED),
    "\\lstinline": re.compile(r"(?:\[.*?\])?" + _DELIMITED),
    "\\mintinline": re.compile(r"(?:\[.*?\])?\{.*?\}" + _DELIMITED),
    "\\url": re.compile(_DELIMITED),
    "\\href": re.compile(_DELIMITED),
    "\\string": re.compile(r"\\[A-Za-z]+|\\?."),
}
_UNSEEN = ("\\relax", "\\protect", "\\xspace", "\\begingroup", "\\endgroup", "\\ignorespaces")
# These take their arguments before they are expanded: \frac\a\b is \frac{\a}{\b}, whereas x^\a is not x^{\a}.
_BINARY = "frac dfrac tfrac cfrac nicefrac binom dbinom tbinom overset underset"
_UNARY = "text mathrm mathbf mathcal mathbb boldsymbol operatorname bar hat tilde boxed"
_ARITY = {f"\\{name}": arity for arity, names in enumerate((_UNARY, _BINARY), 1) for name in names.split()}


class Reader:
    def __init__(self, folder: Folder) -> None:
        self.tex = Expander(folder)
        self.found: list[Passage] = []

    def document(self, source: Source) -> None:
        tex = self.tex
        stream = tex.stream = Stream(source)
        braces: list[Token | None] = []  # the command, for a brace that opens its argument
        documents, preamble, previous = 0, False, None
        while token := tex.take():
            text, begun = token.text, environment(token, "\\begin")
            if text == "{":
                braces.append(previous if previous and previous.text[1:].isalpha() and not tex.in_package else None)
            elif text == "}" and braces:
                braces.pop()
            previous = token
            if tex.in_package:
                pass
            elif text[0] == "%":
                self.directive(token)
            elif text == "\\documentclass":
                preamble = True
            elif begun == "document":
                documents, preamble = documents + 1, False
            elif text == "\\end{document}":
                if documents <= 1 or len(stream.sources) <= 1:
                    break
                documents -= 1
                stream.sources[-1].position = len(stream.sources[-1].text)
            elif text in _LITERAL and stream.source:
                stream.source.skip(_LITERAL[text])
                previous = None
            elif begun.rstrip("*") in _VERBATIM:
                self._verbatim(token, begun)
            elif begun in DISPLAYS or text in _CLOSING or text in _INLINE:
                self._formula(self._doubled(token))
            # In the preamble a brace is nearly always an argument, as of \AtBeginDocument, and limits no definition.
            elif not preamble and (begun or text in ("{", "\\begingroup", "\\bgroup")):
                tex.begin_group()
            elif not preamble and (environment(token, "\\end") or text in ("}", "\\endgroup", "\\egroup")):
                tex.end_group()
            if stream.source and not text[1:].isalpha():
                stream.source.skip_words()
        for command in filter(None, braces):
            raise command.error(f"the {{ after {command.text} is never closed; add the missing }}")

    def _verbatim(self, opening: Token, name: str) -> None:
        stream, closing = self.tex.stream, f"\\end{{{name}}}"
        # A user's environment that opens a verbatim one is closed by its own name.
        ends = [closing] + [
            end for end, macro in self.tex.macros.items() if end.startswith("\\end{") and closing in spelled(macro.body)
        ]
        while not stream.source and (token := stream.take()):
            if token.text == "\\end" and stream.name() == name:
                return
        rest = re.compile(f".*?(?:{'|'.join(map(re.escape, ends))})", re.DOTALL)
        if not (stream.source and stream.source.skip(rest)):
            raise opening.error(f"this {opening.text} is never closed; add the missing {closing}")

    def _doubled(self, token: Token) -> Token:
        if token.text == "$" and (following := self.tex.stream.take()):
            if following.text == "$":
                return token.saying("$$")
            self.tex.stream.put([following])
        return token

    def directive(self, token: Token) -> None:
        tex = self.tex
        outer = tex.stream, tex.mode, tex.trouble
        tex.stream, tex.mode = Stream(Source(token.text[1:], token.file, token.line)), "display"
        text = spelled(self._mathematics(token, ""))
        tex.stream, tex.mode, tex.trouble = outer
        self.found.append(Directive(token.file, token.line, text))

    def definition(self, source: Source) -> None:
        """The one that the source begins with."""
        self.tex.stream = Stream(source)
        if command := self.tex.stream.take():
            self.tex.define(command)

    def formula(self, source: Source, opening: Token, label: str = "") -> None:
        """All of the source. What it defines lasts, as in MathJax."""
        self.tex.stream = Stream(source)
        self._read(opening, "", label)

    def _formula(self, opening: Token) -> None:
        self.tex.begin_group()
        self._read(opening, _CLOSING.get(opening.text) or opening.text.replace("\\begin", "\\end", 1))
        self.tex.end_group()

    def _read(self, opening: Token, closing: str, label: str = "") -> None:
        inline = opening.text in _INLINE
        self.tex.mode, self.tex.trouble = "inline" if inline else "display", ""
        tokens = self._mathematics(opening, closing)
        self.tex.mode = "prose"
        code = spelled(tokens)
        if inline and not _DEFINING.search(code):
            return
        trouble = self.tex.trouble
        if "\ufffd" in code:
            trouble = "it holds bytes that are not UTF-8; save the file as UTF-8"
        if label:
            tokens += map(opening.saying, ("\\label", "{", label, "}"))
        found = rows(tokens, "" if inline else environment(opening, "\\begin"))
        if found or trouble:
            self.found.append(Display(opening.file, opening.line, found, inline, trouble))

    def _mathematics(self, opening: Token, closing: str) -> list[Token]:
        """Up to `closing`, or without one to the end. An inline formula that is not well formed gives nothing."""
        tex = self.tex
        tokens: list[Token] = []
        opened: list[Token] = []
        owed = [0]  # at each level, the arguments that a command still waits for
        while token := tex.take(as_argument=owed[-1] > 0):
            if closing == "$$" and not opened:
                token = self._doubled(token)
            text, begun = token.text, environment(token, "\\begin")
            if text == closing and not opened:
                return tokens
            if text[0] == "%":
                self.directive(token)
                continue
            if text == "\\ensuremath":
                tex.stream.put(tex.stream.argument() or [])
            if text == "\\ensuremath" or text in _UNSEEN:
                continue
            if not token.blank:
                owed[-1] = _ARITY.get(text, max(0, owed[-1] - 1))
            if closing and (begun in DISPLAYS or text == "\\[" or (text == PARAGRAPH and closing in _ONE_PARAGRAPH)):
                break
            if text == "{" or begun:
                opened.append(token)
                owed.append(0)
                tex.begin_group()
            elif text == "}" or environment(token, "\\end"):
                if not opened or text != _closer(opened[-1]):
                    break
                opened.pop()
                owed.pop()
                tex.end_group()
            tokens.append(token)
        if not (token or opened or closing):
            return tokens
        if tex.mode == "inline":
            for _ in opened:
                tex.end_group()
            tex.stream.put([token] if token else [])
            return []
        if token and not opened and (token.text == "}" or not closing):
            raise token.error(f"this {token.text} closes nothing; remove it, or add what it should close")
        culprit, missing = (opened[-1], _closer(opened[-1])) if opened else (opening, closing)
        remedy = ", or remove the blank line" if token and token.text == PARAGRAPH else ""
        raise culprit.error(f"this {culprit.text} is never closed; add the missing {missing}{remedy}")


def _closer(opening: Token) -> str:
    return "}" if opening.text == "{" else opening.text.replace("\\begin", "\\end", 1)
