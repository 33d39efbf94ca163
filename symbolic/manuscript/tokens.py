"""LaTeX as the symbols that it would print: without sizes, spaces and idle braces, and with every argument braced."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.grammar import MAX_DEPTH, MAX_LENGTH, too_deep
from finetti.symbolic.latex.escape import GREEK, greek_name

MAX_SYMBOLS = 20_000
MAX_BREAKS = 1000


class Unreadable(BadInput):
    """Mathematics that is no formula of ours. In a manuscript it is skipped, for this reason."""


class Token(NamedTuple):
    """A name that starts with ' was in \\mathit and is only a symbol. One with " is an upright subscript."""

    kind: str
    value: str
    place: int = 0


def _table(kind: str, **spellings: str) -> dict[str, tuple[str, str]]:
    return {spelling: (kind, value) for value, written in spellings.items() for spelling in written.split()}


def _same(kind: str, written: str) -> dict[str, tuple[str, str]]:
    return {spelling: (kind, spelling) for spelling in written.split()}


_RELATIONS = {
    "=": "=",
    "<": r"< \lt",
    ">": r"> \gt",
    "<=": r"\le \leq \leqslant \leqq ≤ <=",
    ">=": r"\ge \geq \geqslant \geqq ≥ >=",
    "!=": r"\ne \neq ≠",
    ":=": r":= \coloneqq \coloneq \triangleq \defeq ≔",
    "=:": r"=: \eqqcolon",
    "in": r"\in ∈",
    "not in": r"\notin",
    "to": r"\to \rightarrow \longrightarrow →",
    "down": r"\downarrow \searrow",
    "up": r"\uparrow \nearrow",
    "sim": r"\sim",
    "approx": r"\approx \simeq \doteq \cong ≈",
    "implies": r"\implies \iff \Rightarrow \Leftarrow \Leftrightarrow \Longrightarrow \Longleftrightarrow \impliedby",
    "other": r"\equiv \propto \mapsto \longmapsto \subset \subseteq \supset \supseteq \ll \gg \asymp \lesssim \gtrsim",
}
_SYMBOLS = {
    **_table("REL", **_RELATIONS),
    **_table("SIGN", **{"+": "+", "-": "- − –"}),
    **_table("OP", **{"*": r"* \cdot \times \ast \cdotp × · ⋅", "/": r"/ \div"}),
    **_table("OP", min=r"\wedge ∧", max=r"\vee ∨"),
    **_table("OPEN", **{"(": r"( \lparen", "[": r"[ \lbrack", "{": r"\{ \lbrace", "|": r"\lvert"}),
    **_table("CLOSE", **{")": r") \rparen", "]": r"] \rbrack", "}": r"\} \rbrace", "|": r"\rvert"}),
    **_table("OPEN", floor=r"\lfloor", ceiling=r"\lceil"),
    **_table("CLOSE", floor=r"\rfloor", ceiling=r"\rceil"),
    **_table("BAR", **{"|": r"| \vert"}),
    **_table("SEP", **{",": ",", ";": ";", ":": r": \colon", "given": r"\mid", "for": r"\forall"}),
    **_table("GAP", gap=r"\quad \qquad"),
    **_table("ROW", row=r"\\ \cr"),
    **_table("NAME", **{r"\dots": r"\dots \ldots \cdots \dotsc \dotsb \dotsm ... …", r"\infty": r"\infty ∞"}),
    **_table("NAME", **{r"\int": r"\int ∫", r"\sum": r"\sum ∑", r"\prod": r"\prod ∏", r"\log": r"\ln"}),
    **_same("AMP", "&"),
    **_same("STOP", "."),
    **_same("MARK", "! '"),
    **_table("MARK", **{"'": "′"}),
    **_table("INFIX", frac=r"\over", binomial=r"\choose", stirling1=r"\brack", stirling2=r"\brace", atop=r"\atop"),
}
_STACKS = {
    **dict.fromkeys((r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac", r"\sfrac"), "frac"),
    **dict.fromkeys((r"\binom", r"\dbinom", r"\tbinom"), "binomial"),
    r"\genfrac{[}{]}{0pt}{}": "stirling1",
    r"\genfrac[]{0pt}{}": "stirling1",
    r"\genfrac{\{}{\}}{0pt}{}": "stirling2",
    r"\genfrac\{\}{0pt}{}": "stirling2",
    r"\genfrac{}{}{0pt}{}": "atop",
    r"\genfrac..{0pt}{}": "atop",
}
_ACCENTS = {"bar": "bar", "hat": "hat", "widehat": "hat", "tilde": "tilde", "widetilde": "tilde", "check": "check"}
_ALPHABETS = {"mathcal": "cal", "mathscr": "scr", "mathfrak": "frak", "mathbb": "bb", "mathbbm": "bb", "mathds": "bb"}
_ALPHABETS |= dict.fromkeys(("mathbf", "boldsymbol", "bm", "pmb", "vec"), "bf")
_TEXTS = {"text", "textrm", "textit", "textnormal", "textup", "mbox", "hbox", "mathrm", "mathsf", "operatorname"}
_THIN = re.compile(r"\\[,;:!> \n]|~|\\(thin|med|thick|negthin|en)space")
_SILENT = re.compile(r"\s+|\\((display|text|script)style|(no)?limits|nonumber|notag|allowbreak|relax|mathstrut|rm|/)")
_SIZES = re.compile(r"\\(?:[Bb]igg?([lrm])?|(l)eft|(r)ight|(m)iddle)")
_UNSEEN = {"hspace", "vspace", "phantom", "hphantom", "vphantom", "label", "tag", "color"}
_SEEN = {"mathop", "mathrel", "mathbin", "smash", "boxed", "lefteqn", "ensuremath", "mathclap", "shoveleft"}
_WORDS = {"for", "if", "when", "where", "with", "and", "or", "not", "as", "otherwise", "else", "all", "any", "every"}
_WORDS |= {"each", "provided", "whenever", "true", "false"}

_LAYOUTS = {"aligned", "alignedat", "split", "gathered", "multlined", "align", "equation", "gather", "multline"}
_TABLES = {"cases": "cases", "dcases": "cases", "matrix": "array", "smallmatrix": "array", "array": "array"}
_MARKS = {"*": "*", r"\star": "*", r"\prime": "'"}
_BARE = "sinh|cosh|tanh|sin|cos|tan|log|exp|erf|sqrt|max|min|gamma|Gamma|alpha|beta|theta|sigma|lambda|Var|Cov"

_DIGIT = r"(?:\d|\{\d\})"
_PRESCRIPT = (
    rf"(?:\{{\s*\}}\s*|(?<![A-Za-z0-9}})\]\s])\s*|^\s*)_{_DIGIT}|\{{(?:\{{\}})?_{_DIGIT}\}}|\\prescript\{{\}}{_DIGIT}"
)
_RAW = re.compile(
    rf"(?P<hyper>(?:{_PRESCRIPT})(?:\s|\\!)*(?:F|(?:\\mathrm)?\{{F\}})_{_DIGIT})"
    r"|(?:(?<=_)|(?<=_\{)(?=[^}]{1,99}\}\s*[},]))\\(?:mathrm|text|textrm)\{\\?(?P<label>[A-Za-z0-9]+)\}"
    r"|(?<=_\{)\\rm\s+(?P<old>[A-Za-z]+)"
    rf"|\\rm\s+(?P<upright>[A-Za-z]{{2,}})|(?<![A-Za-z])(?P<bare>{_BARE}|ln(?=\())(?![A-Za-z])"
    + "".join(f"|{re.escape(stack)}" for stack in _STACKS if "genfrac" in stack)
    + r"|\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\operatorname\*|\\[A-Za-z]+|\\.|\.\.\.|:=|=:|<=|>=|#\d|\s+|.",
    re.DOTALL | re.ASCII,
)
_IDENTIFIER = re.compile(r"[A-Za-z]\w*", re.ASCII)
_NUMBER = re.compile(r"\d*\.\d+|\d+", re.ASCII)
_EVALUATES = re.compile(r"\s*(\||\\r?vert)\s*_")

ENDS_OPERAND = {"NUM", "NAME", "CLOSE", "RB", "MARK", "HOLE"}
STARTS_OPERAND = {"NUM", "NAME", "OPEN", "STACK", "SQRT", "WRAP", "HOLE", "BAR"}


def tokens(code: str, start: int = 0) -> list[Token]:
    """Places are counted from `start`. A bar is still neither an opening nor a closing one."""
    if len(code) > MAX_LENGTH:
        raise BadInput(f"the formula has {len(code)} characters; the limit is {MAX_LENGTH}")
    found = _Scanner(code, start).sequence(0, closed=False)
    if sum(token.kind in ("ROW", "GAP", "WORDS") for token in found) > MAX_BREAKS:
        raise Unreadable(f"it has more than {MAX_BREAKS} rows and wide spaces")
    return found


class _Scanner:
    def __init__(self, code: str, start: int) -> None:
        self.code, self.start = code, start
        self.raw = [*_RAW.finditer(code)][::-1]
        self.evaluated: set[int] = set()  # where the ends of each \left. ... \right|_a stand
        opened: list[re.Match[str]] = []
        for match in reversed(self.raw):
            if match[0] == r"\left":
                opened.append(match)
            elif match[0] == r"\right" and opened:
                left = opened.pop()
                if code[left.end() : left.end() + 9].lstrip()[:1] == "." and _EVALUATES.match(code, match.end()):
                    self.evaluated |= {start + left.start(), start + match.start()}

    def _peek(self) -> str:
        while self.raw and self.raw[-1][0].isspace():
            self.raw.pop()
        return self.raw[-1][0] if self.raw else ""

    def _verbatim(self) -> str:
        """The next argument as it is written."""
        if self._peek() != "{":
            return self.raw.pop()[0] if self.raw else ""
        first, depth = self.raw.pop().end(), 1
        while self.raw:
            last = self.raw.pop()
            if not (depth := depth + (last[0] == "{") - (last[0] == "}")):
                return self.code[first : last.start()]
        raise Unreadable("a brace is not closed")

    def sequence(self, depth: int, closed: bool, until: str = "}") -> list[Token]:
        found: list[Token] = []
        while self.raw:
            if self.raw[-1][0] == until:
                if not closed:
                    raise Unreadable("a brace is closed that was not opened")
                self.raw.pop()
                return found
            found += self._next(depth, single=False)
            if len(found) > MAX_SYMBOLS:
                raise Unreadable(f"it has more than {MAX_SYMBOLS} symbols")
        if closed:
            raise Unreadable("a brace is not closed")
        return found

    def _argument(self, depth: int, place: int) -> list[Token]:
        if not self._peek() or self._peek() in ("}", "^", "_"):
            raise Unreadable("an argument is missing")
        braced = self._peek() == "{" and self.raw.pop()
        inner = self.sequence(self._deeper(depth), True) if braced else self._next(self._deeper(depth), single=True)
        return [Token("LB", "{", place), *inner, Token("RB", "}", place)]

    def _deeper(self, depth: int) -> int:
        if depth >= MAX_DEPTH:
            raise too_deep()
        return depth + 1

    def _next(self, depth: int, single: bool) -> list[Token]:
        """As an argument without braces, a number is one digit."""
        match = self.raw.pop()
        word, place = match[0], self.start + match.start()
        if match["hyper"]:
            return [Token("NAME", "F".join(re.findall(r"\d", word)), place)]
        if label := match["label"] or match["old"]:
            return [Token("NAME", '"' + label, place)]
        if match["upright"]:
            return _text("mathrm", match["upright"], place)
        if match["bare"]:
            return [Token("BARE", word, place)]
        if _SILENT.fullmatch(word) or word.isspace():
            return []
        if _THIN.fullmatch(word):
            return [Token("THIN", "", place)]
        if word == "{":
            inner = self.sequence(self._deeper(depth), True)
            is_stack = any(token.kind == "INFIX" for token in outermost(inner))
            return [Token("OPEN", "stack", place), *inner, Token("CLOSE", "stack", place)] if is_stack else inner
        if number := _NUMBER.match(self.code, match.start()):
            if single and word == ".":
                raise Unreadable("an argument is missing")
            for _ in range(0 if single else len(number[0]) - 1):
                word += self.raw.pop()[0]
            return [Token("NUM", word, place)]
        if word in ("^", "_"):
            inner = self._argument(depth, place)
            if word == "^" and inner[2:] and all(token.value in _MARKS for token in inner[1:-1]):
                return [Token("MARK", _MARKS[token.value], place) for token in inner[1:-1]]
            return [Token("SCRIPT", word, place), *inner]
        if word in _SYMBOLS:
            return [Token(*_SYMBOLS[word], place)]
        if word in _STACKS:
            return [Token("STACK", _STACKS[word], place), *self._argument(depth, place), *self._argument(depth, place)]
        if size := _SIZES.fullmatch(word):
            return self._sized(next(filter(None, size.groups()), ""), depth, place)
        if word[0] == "#" and word[1:]:
            return [Token("HOLE", word[1], place)]
        if word[0] == "\\" and word[1:2].isalpha():
            return self._command(word[1:].removesuffix("*"), depth, place)
        if word.isalpha() and (name := word if word.isascii() else greek_name(unicodedata.normalize("NFKC", word)[0])):
            return [Token("NAME", name if word.isascii() else "\\" + name, place)]
        return [Token("OTHER", word, place)]

    def _sized(self, side: str, depth: int, place: int) -> list[Token]:
        if self._peek() == ".":
            self.raw.pop()
            return [Token("OPEN", "stack", place)] * (place in self.evaluated)
        found = self._next(self._deeper(depth), single=True) if self.raw else []
        if place in self.evaluated:
            return [Token("CLOSE", "stack", place), Token("BAR", "|", place)]
        if found and found[0].kind == "BAR" and side:
            return [Token(*{"l": ("OPEN", "|"), "r": ("CLOSE", "|"), "m": ("SEP", "given")}[side], place)]
        return found

    def _command(self, name: str, depth: int, place: int) -> list[Token]:
        if name.startswith(("begin", "end")) and "{" in name:
            return self._environment(name.startswith("begin"), name[name.index("{") + 1 : -1].rstrip("*"), place)
        if name in _UNSEEN:
            if self._peek() == "*":
                self.raw.pop()
            self._verbatim()
            return [Token("GAP", "gap", place)] * (name == "hspace")
        if name == "textcolor":
            self._verbatim()
        if name in _SEEN or name == "textcolor":
            return self._argument(depth, place)[1:-1]
        if name == "mathord":
            inner = self._argument(depth, place)[1:-1]
            return _as_index(inner[0]) if [token.kind for token in inner] == ["NUM"] else inner
        if name == "substack":
            return [Token("SEP", ";", place) if t.kind == "ROW" else t for t in self._argument(depth, place)[1:-1]]
        if name in ("underbrace", "overbrace"):
            inner = self._argument(depth, place)[1:-1]
            if self._peek() in ("_", "^"):
                self.raw.pop()
                self._verbatim()
            return inner
        if name == "sqrt":
            degree = self._peek() == "[" and self.raw.pop() and self.sequence(self._deeper(depth), True, until="]")
            return [
                Token("SQRT", name, place),
                Token("LB", "{"),
                *(degree or ()),
                Token("RB", "}"),
                *self._argument(depth, place),
            ]
        if name in ("overline", "underline"):
            return [Token("WRAP", name, place), *self._argument(depth, place)]
        if name in ("stackrel", "overset", "underset", "xrightarrow"):
            return self._annotated(name, depth, place)
        if name in _ACCENTS or name in _ALPHABETS:
            inner = self._argument(depth, place)[1:-1]
            if not inner or inner[0].kind not in ("NAME", "NUM") or (inner[1:] and inner[1].value != "_"):
                return [Token("OTHER", "\\" + name, place)]
            letter = inner[0].value.lstrip("\\")
            return [
                Token("NAME", letter + _ACCENTS[name] if name in _ACCENTS else _ALPHABETS[name] + letter, place),
                *inner[1:],
            ]
        if name == "mathit":
            word = self._verbatim().strip().replace(r"\_", "_")
            if word[:1] == "\\" and word[1:] in GREEK:
                return [Token("NAME", f"'{word[1:]}", place)]
            return [Token("NAME", f"'{word}", place) if _IDENTIFIER.fullmatch(word) else Token("OTHER", word, place)]
        if name in _TEXTS:
            return _text(name, self._verbatim(), place)
        if name == "not" and self._peek() in ("=", r"\in"):
            return [Token("REL", "!=" if self.raw.pop()[0] == "=" else "not in", place)]
        return [Token("NAME", "\\" + name, place)]

    def _environment(self, opening: bool, name: str, place: int) -> list[Token]:
        if opening and name in ("array", "alignedat"):
            self._verbatim()
        if name in _LAYOUTS:
            return []
        return [Token("OPEN" if opening else "CLOSE", _TABLES.get(name, "matrix"), place)]

    def _annotated(self, name: str, depth: int, place: int) -> list[Token]:
        """A relation with a remark: a reference changes nothing, and a word such as `law` changes everything."""
        if name == "xrightarrow" and self._peek() == "[":
            self.raw.pop()
            self.sequence(self._deeper(depth), True, until="]")
        remark = re.sub(r"\\(text|math)\w*|\\rm\b|[\s{}]", "", self._verbatim())
        inner = [Token("REL", "other")] if name == "xrightarrow" else self._argument(depth, place)[1:-1]
        if [token.kind for token in inner] != ["REL"]:
            return [Token("OTHER", "\\" + name, place)]
        if re.fullmatch(r"def\.?|\\(Delta|triangle)", remark, re.IGNORECASE):
            return [Token("REL", ":=", place)]
        is_reference = re.fullmatch(r"\(.*\)|\\(eq)?ref.*|\*|!", remark) and not re.fullmatch(r"\((d|law)\)", remark)
        return [Token("REL", inner[0].value if is_reference else "random", place)]


def _text(command: str, written: str, place: int) -> list[Token]:
    """Upright letters are a name. Words separate the parts of a display."""
    if "$" in written:
        parts = enumerate(written.split("$"))
        return [t for i, part in parts for t in (tokens(part, place) if i % 2 else _text("text", f" {part} ", place))]
    bare = re.sub(r"\\[,;: ]|~", " ", written).replace(r"\_", "_").replace(r"\allowbreak{}", "")
    words = bare.replace(",", " ").rstrip(". ").split()
    if not words:
        return [Token("SEP", ",", place)] * ("," in bare) + [Token("STOP", ".", place)] * ("." in bare)
    if set(words) <= _WORDS:
        return [Token("SEP", word, place) for word in words]
    if command == "mathrm" and bare[0] == "d" and bare[1:].strip().removeprefix("\\") in {*GREEK, *"rstuvwxyz"}:
        return [Token("NAME", r"\d", place), *tokens(bare[1:], place)]
    if _IDENTIFIER.fullmatch(bare.strip() if command != "text" else bare):
        return [Token("NAME", ("'" if "_" in bare else "\\") + bare.strip(), place)]
    return [Token("WORDS", " ".join(bare.split()), place)]


def outermost(found: list[Token]) -> list[Token]:
    """Those outside all brackets."""
    return [found[i] for i in top_level(found)]


def top_level(found: list[Token]) -> list[int]:
    depth, places = 0, []
    for i, token in enumerate(found):
        depth -= token.kind in ("CLOSE", "RB") and not is_evaluation(found, i)
        places += [i] * (depth <= 0 and token.kind not in ("OPEN", "LB", "CLOSE", "RB"))
        depth = max(depth, 0) + (token.kind in ("OPEN", "LB"))
    return places


def is_evaluation(found: list[Token], i: int) -> bool:
    """A bar with a subscript."""
    if found[i].value != "|" or found[i].kind == "OPEN":
        return False
    return [t.value for t in found[i + 1 : i + 2]] == ["_"]


def is_letter(name: str) -> bool:
    """Whether a name can be a symbol."""
    if name[0] == "\\":
        return name[1:] in GREEK or name in (r"\e", r"\varkappa", r"\varrho")
    return not (name[0].isdigit() or name[0] == '"' or (name[:2] in ("bf", "bb") and name[2:] != "ar"))


def _as_index(number: Token) -> list[Token]:
    """In hidden brackets, so that it is no part of a name."""
    return [Token("OPEN", "stack", number.place), number, Token("CLOSE", "stack", number.place)]


def with_entries(found: list[Token], families: Collection[str] = ()) -> list[Token]:
    """n_1 is an entry of the family n if n_i occurs too, or if n is among the `families`."""
    starts = [i for i, token in enumerate(found[:-4]) if token.kind == "NAME" and found[i + 1][:2] == ("SCRIPT", "_")]
    numbered = {i for i in starts if (found[i + 3].kind, found[i + 4].kind) == ("NUM", "RB")}
    indexed = {mark + name for name in families for mark in ("", "\\", "'")}
    for i in set(starts) - numbered:
        first, second = found[i + 3 : i + 5]
        is_label = second.kind == "SEP" or (first.kind == "NAME" and not is_letter(first.value) and second.kind == "RB")
        if not is_label:
            indexed.add(found[i].value)
    indices = {i + 3 for i in numbered if found[i].value in indexed}
    return [new for i, token in enumerate(found) for new in (_as_index(token) if i in indices else [token])]
