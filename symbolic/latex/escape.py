"""Users' text in a document: it stays text, in the fonts that every TeX installation has."""

import re
import unicodedata

GREEK = {
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu"),
    *("xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega", "varepsilon", "vartheta", "varphi"),
    *("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega", "ell"),
}

_CHARACTERS = {
    **{c: "\\" + c for c in "#%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "$": r"\char36{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": "`{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--{}",
    "—": "---{}",
    "‘": "`{}",
    "’": "'",
    "“": "``",
    "”": "''",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ı": r"\i{}",
    "…": r"\ldots{}",
    "√": r"\ensuremath{\surd}",
    "′": r"\ensuremath{'}",
    **{c: rf"\textsuperscript{{{i}}}" for c, i in zip("⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ", "0123456789T", strict=True)},
    **{c: rf"\textsubscript{{{i}}}" for i, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{
        c: rf"\ensuremath{{{name}}}"
        for c, name in zip(
            "≤≥≠×∞∈→±−·≈",
            [r"\le", r"\ge", r"\ne", r"\times", r"\infty", r"\in", r"\to", r"\pm", r"-", r"\cdot", r"\approx"],
            strict=True,
        )
    },
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_LONGEST_WORD = 24


def greek_name(letter: str) -> str | None:
    """`alpha` for α, if TeX has a command for it."""
    words = unicodedata.name(letter, "").split()
    if words[:1] != ["GREEK"] or len(words) != 4:
        return None
    name = words[-1].lower().replace("lamda", "lambda")
    name = name.title() if "CAPITAL" in words else name
    return name if name in GREEK else None


def _character(c: str) -> str:
    if c in _CHARACTERS:
        return _CHARACTERS[c]
    if c.isascii() and c.isprintable():
        return c
    if name := greek_name(c):
        return rf"\ensuremath{{\{name}}}"
    parts = unicodedata.normalize("NFD", c)
    base, mark = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and mark in _ACCENTS:
        return rf"\{_ACCENTS[mark]}{{{base}}}"
    return f"{{[}}U+{ord(c):04X}{{]}}\\allowbreak{{}}"


def tex_text(text: str) -> str:
    """One paragraph. A character that the basic fonts lack is shown by its code point."""
    words = unicodedata.normalize("NFC", text).split()
    parts = ([word[i : i + _LONGEST_WORD] for i in range(0, len(word), _LONGEST_WORD)] for word in words)
    return " ".join(r"\allowbreak{}".join("".join(map(_character, part)) for part in word) for word in parts)


def markdown_text(text: str) -> str:
    """One paragraph, with no markup, link, formula or HTML left alive."""
    line = "".join(c if c.isprintable() else " " for c in " ".join(text.split()))
    line = re.sub(r"[\\`*_{}\[\]#|$~@]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", line)
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # MathJax reads the page after Markdown has removed the escapes, but pairs no delimiters across elements.
    return re.sub(r"\\[\\$]", r"<span>\g<0></span>", line)
