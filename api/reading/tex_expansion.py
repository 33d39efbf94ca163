"""What TeX does before it typesets: definitions, macros, conditionals and \\input."""

import re
from dataclasses import replace
from itertools import chain

from finetti.reading.macros import DEFINERS, Macro, unreadable
from finetti.reading.tex_files import Folder
from finetti.reading.tex_rows import DISPLAYS, environment
from finetti.reading.tex_tokens import Stream, Token, spelled

MAX_DEPTH = 100
MAX_EXPANSION = 50_000  # tokens from one use of a macro, beyond some copies of its arguments
MAX_TOTAL_EXPANSION = 2_000_000
_COPIES = 20

_INPUTS = ("\\input", "\\include", "\\subfile", "\\subfileinclude", "\\import", "\\subimport")
_COPYING = ("\\let", "\\LetLtxMacro", "\\NewCommandCopy", "\\RenewCommandCopy", "\\DeclareCommandCopy")
# The arguments that state the test, and the branches that follow them.
_CHOICES = {
    "\\ifthenelse": (1, 2),
    "\\iftoggle": (1, 2),
    "\\ifbool": (1, 2),
    "\\ifdef": (1, 2),
    "\\ifundef": (1, 2),
    "\\@ifundefined": (1, 2),
    "\\@ifpackageloaded": (1, 2),
    "\\@ifclassloaded": (1, 2),
    "\\DeclareOption": (1, 1),
}
# A document that redefines these changes their looks, not what they mean.
_STRUCTURE = r"\begin \end \[ \] \( \) \\ \label \tag \nonumber \notag \intertext \eqno \verb \else \fi"
_FIXED = {*DEFINERS, *_INPUTS, *_COPYING, *_STRUCTURE.split()} | {
    f"\\{verb}{{{name}}}" for verb in ("begin", "end") for name in (*DISPLAYS, "document", "comment", "verbatim")
}
_BARE = {f"\\{name}": f"\\begin{{{name}}}" for name in DISPLAYS} | {f"\\end{n}": f"\\end{{{n}}}" for n in DISPLAYS}


class Expander:
    """`mode` is prose, inline or display. Only in a display is a macro that runs away an error."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.stream = Stream()
        self.macros: dict[str, Macro] = {}
        self.mode = "prose"
        self.trouble = ""
        self._groups: list[dict[str, Macro | None]] = []
        self._switches: dict[str, bool | None] = {"\\iftrue": True, "\\iffalse": False}
        self._branches: list[tuple[bool, str]] = []  # of each open conditional: whether it is decided, and its file
        self._runaways: set[str] = set()
        self._use = Token("\\relax", "", 0)
        self._spent = self._total = 0

    @property
    def in_package(self) -> bool:
        return bool(self.stream.sources) and self.stream.sources[-1].kind == "package"

    @property
    def _certain(self) -> bool:
        """Whether TeX is sure to come here."""
        return all(decided for decided, _ in self._open_branches())

    def _open_branches(self) -> list[tuple[bool, str]]:
        """A conditional ends with its file at the latest."""
        files = {source.file for source in self.stream.sources}
        while self._branches and self._branches[-1][1] not in files:
            self._branches.pop()
        return self._branches

    def begin_group(self) -> None:
        self._groups.append({})

    def end_group(self) -> None:
        for name, macro in (self._groups.pop() if self._groups else {}).items():
            if macro is None:
                self.macros.pop(name, None)
            else:
                self.macros[name] = macro

    def take(self, *, as_argument: bool = False) -> Token | None:
        """The next token that is left for typesetting. \\begin{name} and \\end{name} are one token each."""
        while True:
            if self.stream.source:
                self._spent = self.stream.fresh = 0
            token = self.stream.take()
            if token is None or token.text[0] != "\\":
                return token
            if token.text in ("\\begin", "\\end"):
                token = token.saying(f"{token.text}{{{self._name()}}}")._replace(frozen=False)
            if token.text in self.macros and not token.frozen:
                if as_argument:
                    self.stream.put([token, token.saying("}")])
                    return token.saying("{")
                if not self._expand(token):
                    return token
            elif not (self.define(token) or self._branch(token) or self._load(token)):
                return token.saying(_BARE[token.text]) if token.text in _BARE else token

    def _name(self) -> str:
        return spelled(self._expanded(self.stream.argument() or []))

    def _expanded(self, tokens: list[Token]) -> list[Token]:
        """With macros replaced and nothing else done."""
        outer, self.stream = self.stream, Stream(*tokens)
        done = []
        while token := self.stream.take():
            if token.frozen or token.text not in self.macros or not self._expand(token):
                done.append(token)
        self.stream = outer
        return done

    def _expand(self, call: Token) -> bool:
        macro = self.macros[call.text]
        if self.mode != "display" and (call.text in self._runaways or self.in_package):
            self.trouble = f"{call.text} expands without end"
            return False
        if macro.trouble and not (macro.closing and self.mode == "prose"):
            self.trouble = self.trouble or macro.trouble
            return False
        # Such a macro is made of LaTeX's internals, which cannot be followed without TeX.
        if self.mode == "prose" and any(token.text[0] == "\\" and "@" in token.text[1:-1] for token in macro.body):
            return False
        if call.depth == 0:
            self._use = call
        tokens = macro.replacement(call, self.stream)
        if tokens is None:
            self.trouble = self.trouble or f"{call.text} lacks an argument"
            return False
        self._spent += len(tokens) + 1
        self._total += len(tokens) + 1
        if self._total > MAX_TOTAL_EXPANSION:
            raise call.error(f"the macros expand to over {MAX_TOTAL_EXPANSION} tokens; check the parts one at a time")
        if call.depth >= MAX_DEPTH:
            self._run_away(call, f"{call.text} is recursive, or nested over {MAX_DEPTH} macros deep")
        elif self._spent > MAX_EXPANSION + _COPIES * self.stream.fresh:
            self._run_away(call, f"{self._use.text} is recursive, or expands to over {MAX_EXPANSION} tokens")
        else:
            self._put_environment(call, tokens)
        return True

    def _put_environment(self, call: Token, tokens: list[Token]) -> None:
        """A user's environment is a group, like any other."""
        if environment(call, "\\begin"):
            tokens = [call.saying("\\begingroup"), *tokens]
        elif environment(call, "\\end"):
            tokens = [*tokens, call.saying("\\endgroup")]
        self.stream.put(tokens)

    def _run_away(self, call: Token, why: str) -> None:
        if self.mode == "display":
            raise call.error(f"{why}; correct its definition, or write the formula without it")
        self.trouble = why
        self._runaways.add(call.text)
        if call.depth < MAX_DEPTH:
            self._runaways.add(self._use.text)
            self.stream.stack[:] = [item for item in self.stream.stack if not (isinstance(item, Token) and item.depth)]
            self._spent = 0

    def define(self, command: Token) -> bool:
        """Whether the token begins a definition, which is then read."""
        everywhere = command.text in ("\\gdef", "\\xdef")
        if command.text == "\\global":
            following = self.stream.argument() or []
            if spelled(following) not in (*DEFINERS, *_COPYING):
                self.stream.put(following)
                return True
            command, everywhere = following[0], True
        if command.text in _COPYING:
            name = self.stream.command()
            self.stream.accept("=")
            meaning = self.stream.argument() or []
            if spelled(meaning) in self._switches:
                self._switches[name] = self._switches[spelled(meaning)] if self._certain else None
            elif meaning:
                own = None if meaning[0].frozen else self.macros.get(meaning[0].text)
                self._set(name, own or Macro((meaning[0]._replace(frozen=True),)), command, everywhere)
        elif command.text in DEFINERS:
            for name, macro in DEFINERS[command.text](command, self.stream):
                if command.text in ("\\edef", "\\xdef") and not macro.trouble:
                    macro = replace(macro, body=tuple(self._expanded([*macro.body])))
                if not (command.text.lower().startswith("\\provide") and name in self.macros):
                    self._set(name, macro, command, everywhere)
        else:
            return False
        return True

    def _set(self, name: str, macro: Macro, command: Token, everywhere: bool) -> None:
        if name in _FIXED or not name.startswith("\\"):
            return
        old = self.macros.get(name)
        if old and not self._certain and (old.trouble or spelled(old.body) != spelled(macro.body)):
            macro = Macro(trouble=unreadable(name, command, "depends on a test that only TeX can make"))
        if everywhere:
            for group in self._groups:
                group.pop(name, None)
        elif self._groups:
            self._groups[-1].setdefault(name, old)
        self.macros[name] = macro
        self._runaways.discard(name)

    def _branch(self, token: Token) -> bool:
        """Both branches are read where only TeX knows the outcome."""
        text = token.text
        setting = re.fullmatch(r"\\(.+)(true|false)", text)
        if text == "\\newif":
            self._switches[self.stream.command()] = False
        elif setting and f"\\if{setting[1]}" in self._switches:
            self._switches[f"\\if{setting[1]}"] = setting[2] == "true" if self._certain else None
        elif text in _CHOICES:
            tests, branches = _CHOICES[text]
            parts = [self.stream.argument() or [] for _ in range(tests + branches)]
            self.stream.put([*chain(*parts[tests:]), token.saying("\\fi")])
            self._undecided(token)
        elif self._is_test(text):
            outcome = self.mode != "prose" if text == "\\ifmmode" else self._switches.get(text)
            if outcome is None:
                for _ in range({"\\ifx": 2, "\\ifdefined": 1}.get(text, 0)):
                    self.stream.argument()
                self._undecided(token)
            elif outcome or self._skip_branch(token) == "\\else":
                self._branches.append((True, token.file))
        elif text in ("\\else", "\\fi") and self._open_branches() and self._branches[-1][1] == token.file:
            if text == "\\fi" or (self._branches[-1][0] and self._skip_branch(token)):
                self._branches.pop()
        else:
            return False
        return True

    def _undecided(self, test: Token) -> None:
        self._branches.append((False, test.file))
        self.trouble = self.trouble or f"only TeX can make the test {test.text}"

    def _is_test(self, text: str) -> bool:
        """Whether a \\fi belongs to it. One that takes its branches in braces has none."""
        if text in self._switches or text in ("\\ifmmode", "\\ifx", "\\if"):
            return True
        if not text.startswith("\\if") or text == "\\iff" or text in self.macros:
            return False
        brace = self.stream.accept("{")
        self.stream.put([brace] if brace else [])
        return brace is None

    def _skip_branch(self, opening: Token) -> str:
        package = self.stream.sources[-1] if self.in_package else None
        depth = 0
        while token := self.stream.take():
            if depth == 0 and token.text in ("\\else", "\\fi"):
                return token.text
            # A style file can hide a \fi in ways that only TeX follows.
            if package and package.position >= len(package.text):
                return "\\fi"
            depth += self._is_test(token.text) - (token.text == "\\fi")
        raise opening.error(f"this {opening.text} is never closed; add the missing \\fi")

    def _load(self, command: Token) -> bool:
        text, stream = command.text, self.stream
        if text in _INPUTS:
            name = self._file_name()
            self.folder.follow(f"{name.rstrip('/')}/{self._name()}" if "import" in text else name, command, stream)
        elif text in ("\\IfFileExists", "\\InputIfFileExists"):
            name, present, absent = self._name(), stream.argument(), stream.argument()
            found = self.folder.find(f"{name}.tex", name)
            if found and text == "\\InputIfFileExists":
                self.folder.follow(name, command, stream)
            stream.put((present if found else absent) or [])
        elif text in ("\\usepackage", "\\RequirePackage"):
            stream.option()
            self.folder.use(self._name(), command, stream)
        elif text == "\\endinput":
            if stream.sources and self._certain:
                stream.sources[-1].position = len(stream.sources[-1].text)
        elif text in ("\\makeatletter", "\\makeatother"):
            if stream.sources and not self.in_package:
                stream.sources[-1].at_is_letter = text == "\\makeatletter"
        else:
            return False
        return True

    def _file_name(self) -> str:
        if brace := self.stream.accept("{"):
            tokens = self.stream.until("}", brace)
        else:
            tokens = self.stream.argument() or []
            while (token := self.stream.take()) and not token.blank and token.text[0] not in "\\}":
                tokens.append(token)
            self.stream.put([token] if token else [])
        return "".join(token.text for token in self._expanded(tokens)).strip().strip('"')
