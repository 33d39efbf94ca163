"""How functions and symbols are written, and how a user changes that."""

import re
from collections.abc import Collection, Mapping

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.functions import ALIASES, ARITY
from finetti.symbolic.formula.pasted import spelled
from finetti.symbolic.latex.escape import GREEK, greek_name, tex_text

# Functions that are written like \sin x, and squared like \sin^2 x.
OPERATORS = {
    **{name: "\\" + name for name in ("log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth")},
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
    **{name: rf"\operatorname{{ar{name[1:]}}}" for name in ("asinh", "acosh", "atanh")},
}

# Keyed by name and number of operands. #1, #2, ... are the operands.
TEMPLATES = {
    ("rf", 2): "(#1)_{#2}",
    ("ff", 2): r"#1^{\underline{#2}}",
    ("factorial", 1): "#1!",
    ("gamma", 1): r"\Gamma(#1)",
    ("loggamma", 1): r"\log\Gamma(#1)",
    ("beta", 2): "B(#1, #2)",
    ("digamma", 1): r"\psi(#1)",
    ("trigamma", 1): r"\psi'(#1)",
    ("polygamma", 2): r"\psi^{(#1)}(#2)",
    ("harmonic", 1): "H_{#1}",
    ("harmonic", 2): "H_{#1}^{(#2)}",
    ("zeta", 1): r"\zeta(#1)",
    ("zeta", 2): r"\zeta(#1, #2)",
    ("uppergamma", 2): r"\Gamma(#1, #2)",
    ("lowergamma", 2): r"\gamma(#1, #2)",
    ("betainc", 4): "B_{#3, #4}(#1, #2)",
    ("betainc_regularized", 4): "I_{#3, #4}(#1, #2)",
    ("erf", 1): r"\operatorname{erf}(#1)",
    ("erfc", 1): r"\operatorname{erfc}(#1)",
    ("erfinv", 1): r"\operatorname{erfinv}(#1)",
    ("sign", 1): r"\operatorname{sgn}(#1)",
    ("log", 2): r"\log_{#2}(#1)",
    ("gfc", 3): r"\mathcal{C}(#1, #2; #3)",
    ("gstirling", 3): "S_{#3}(#1, #2)",
    ("stable_pdf", 2): "f_{#2}(#1)",
    ("mittag_leffler_pdf", 3): "g_{#2, #3}(#1)",
    ("mittag_leffler", 2): "E_{#1}(#2)",
    ("wright", 3): "W_{#1, #2}(#3)",
    ("ngg_weight", 4): "V_{#1, #2}(#3, #4)",
}

_ACCENTS = ("bar", "hat", "tilde")


def _used(template: str) -> set[str]:
    return set(re.findall(r"(?<!\\)#\d?", template))


def _all(count: int) -> set[str]:
    return {f"#{i + 1}" for i in range(count)}


class Notation:
    """A value with #1 in it is a function's template; any other is a symbol's spelling. Both are LaTeX as given."""

    def __init__(self, choices: Mapping[str, str] | None = None) -> None:
        self.functions: dict[str, str] = {}
        self.symbols: dict[str, str] = {}
        if not isinstance(choices or {}, Mapping):
            raise BadInput(rf"a notation maps names to LaTeX, as in {{'theta': r'\vartheta'}}, unlike {choices!r}")
        for key, code in (choices or {}).items():
            name, bare = ALIASES.get(str(key), str(key)), re.sub(r"\\.", "", code)
            depths = [bare[: i + 1].count("{") - bare[: i + 1].count("}") for i in range(len(bare))]
            if not code.strip() or min(depths, default=0) < 0 or any(depths[-1:]):
                raise BadInput(f"the notation for {key} is empty or has unbalanced braces")
            if "#" not in bare:
                self.symbols[spelled(str(key))] = code
            elif name not in ARITY:
                raise BadInput(f"{key} is not a function, so its notation cannot hold #")
            elif not any(_used(bare) == _all(count) for count in ARITY[name][:9]):
                raise BadInput(f"the notation for {key} must use each of its arguments, #1, #2, ..., and no other")
            else:
                self.functions[name] = code

    def template(self, name: str, count: int) -> str | None:
        chosen = self.functions.get(name)
        return chosen if chosen and _used(chosen) == _all(count) else TEMPLATES.get((name, count))

    def symbol(self, name: str, quoted: Collection[str] = ()) -> tuple[str, str]:
        """The letter and its subscript: `a01`, `x_max` and `zbar` are read as a mathematician means them.

        What is `quoted`, a letter or a whole name, is set in \\mathit, so that it is not taken for something else.
        """
        if name in self.symbols:
            return self.symbols[name], ""
        match = re.fullmatch(r"\\?([^\W\d_]+)(?:_\{?([A-Za-z0-9]+)\}?|([0-9]+))?", name)
        is_identifier = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        if is_identifier and (not match or name in quoted):
            return r"\mathit{" + "\\" * (name in GREEK) + name.replace("_", r"\_") + "}", ""
        if not match or not (match[1].isascii() or (greek_name(match[1][:1]) and len(match[1]) == 1)):
            return rf"\text{{{tex_text(name)}}}", ""
        letter, label = self._word(match[1], r"\mathit"), match[2] or match[3] or ""
        if match[1] in quoted and not letter.startswith(r"\mathit"):
            letter = rf"\mathit{{{letter}}}"
        if match[2] and is_identifier:  # upright, since it is no index
            return letter, r"\mathrm{" + "\\" * (label in GREEK) + label + "}"
        return letter, label if label.isdigit() else self._word(label, r"\mathrm")

    def head(self, name: str, count: int) -> str:
        """The letter that a function is written with, if there is one."""
        match = re.match(r"\\?([A-Za-z]+)", self.template(name, count) or "")
        return match[1] if match else ""

    @property
    def heads(self) -> set[str]:
        """The letters that a reader would apply to a bracket."""
        codes = (code for code in (*TEMPLATES.values(), *self.functions.values()) if not re.search(r"\(.*,", code))
        return {*"OoIJKL", "Phi", "Psi"} | {m[1] for code in codes if (m := re.match(r"\\?([A-Za-z]+)", code))}

    def _word(self, word: str, font: str) -> str:
        word = word if word.isascii() else greek_name(word) or ""
        if word in GREEK or len(word) < 2:
            return "\\" * (word in GREEK) + word
        for accent in _ACCENTS:
            if word.endswith(accent) and ((stem := word.removesuffix(accent)) in GREEK or len(stem) == 1):
                return rf"\{accent}{{{self._word(stem, font)}}}"
        return f"{font}{{{word}}}"
