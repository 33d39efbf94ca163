"""What a formula pasted from a PDF, a web page or a word processor holds in place of ASCII."""

import re
import unicodedata

GREEK = "Α-ΡΣ-Ωα-ω"

_DEEPEST = 64  # nesting of floors
_LIKE = {
    "-": "−–‐‑‒﹣",
    "*": "×·⋅∗∙•✕⨯\u2062",
    "/": "÷⁄∕",
    "^": "ˆ",
    "<=": "≤⩽≦",
    ">=": "≥⩾≧",
    "!=": "≠",
    "'": "‘’",
    '"': "“”",
    " ": "\u200b\u200c\u200d\u200e\u200f\u2060\u2061\ufeff",
    " oo": "∞",
    " in ": "∈∊",
    "Δ": "∆",
    "Naturals": "ℕ",
    "Integers": "ℤ",
    "Reals": "ℝ",
}
_SIGNS = str.maketrans({sign: plain for plain, signs in _LIKE.items() for sign in signs})
# Italic and full-width letters, ligatures and variant shapes. Bold and script letters name other things, and stay.
_SHAPES = re.compile("[\U0001d434-\U0001d467\U0001d6e2-\U0001d71aℎ！-～ﬀ-ﬄϑϕϵϰϱµ\u2126]")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵝᵞᵟᶿ"
_POWER = re.compile(rf"(?<![{_RAISED}])(?!⁽[^⁾]*⁾(?![{_RAISED}]))[{_RAISED}]++(?!\s*(\^|\*\*))")
_ITALIC_E = re.compile(r"(?<=[\d.])(?=[\U0001d452\U0001d438])")  # a factor; it must not join the number as in 2e-1
_BRITISH_POINT = r"(?<![\w.])0·(?=[0-9])|(?<=[0-9])·(?=0[0-9])"

# What is left as it is, since it may mean two things.
ADVICE = {
    **dict.fromkeys(_RAISED, "write a power with ^ and brackets, and a rising factorial as rf(x, n)"),
    **dict.fromkeys("₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", "write n[i] for an entry, and rf(x, n) for a rising factorial"),
    "·": "write . for a decimal point, and * for a product",
    **dict.fromkeys("⌊⌋⌈⌉", "write floor(x) or ceiling(x), and floor(x + 1/2) for the nearest integer"),
    "\u00ad": "a soft hyphen may stand for a minus sign; write - or delete it",
    "∑": "write Sum(f, (j, a, b))",
    "∏": "write Product(f, (j, a, b))",
    "∫": "write Integral(f, (x, a, b))",
}


def _compatible(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


def _power(found: re.Match[str]) -> str:
    exponent = re.sub(r"(?<=[^\W_])(?=[^\W\d])", "*", _compatible(found).translate(_SIGNS))
    if re.search(r"[^\W\d]\d", exponent):  # a square, an index or a factor
        return found[0]
    return f"^{exponent} " if exponent.isalnum() else f"^({exponent})"


def _rounded(text: str) -> str:
    """Only brackets that match, from the inside out: `⌊x⌉` is the nearest integer."""
    for _ in range(min(text.count("⌊") + text.count("⌈"), _DEEPEST)):
        text = re.sub("⌊([^⌊⌋⌈⌉]*)⌋", r" floor(\1)", re.sub("⌈([^⌊⌋⌈⌉]*)⌉", r" ceiling(\1)", text))
    return text


def retyped(written: str) -> str:
    """As it would be typed, but for Greek letters and the root sign."""
    if written.isascii():
        return written
    text = _SHAPES.sub(_compatible, _ITALIC_E.sub(" ", written)).replace("ℕ₀", "Naturals0")
    text = re.sub(f"({_BRITISH_POINT})|[^·0]+|.", lambda found: found[1] or found[0].translate(_SIGNS), text)
    text = re.sub("[¼-¾⅐-⅞]", lambda found: f"({_compatible(found).translate(_SIGNS)})", text)
    text = re.sub(rf"(?<=[A-Za-z{GREEK}])(?<![\d.][eE])[₀-₉]++(?![\d{GREEK}A-Za-z])", _compatible, text)
    return _POWER.sub(_power, re.sub(r"(?<!\w)Γ(?=\s*\()", "gamma", _rounded(text)))


def spelled(name: str) -> str:
    """A name with its Greek letters written out: `α1` is `alpha1`, and `θ₀` is `theta0`."""

    def word(found: re.Match[str]) -> str:
        description = unicodedata.name(found[0])
        letter = description.split()[-1].lower().replace("lamda", "lambda")
        return letter.title() if "CAPITAL" in description else letter

    return name if name.isascii() else re.sub(f"(?<![^\\W_])[{GREEK}](?![{GREEK}])", word, retyped(name).strip())
