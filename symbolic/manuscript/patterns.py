"""How a function is written, as a template with holes. One mechanism serves ours, the user's and a manuscript's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.latex.notation import TEMPLATES, Notation
from finetti.symbolic.manuscript.grammar import Chain, Factor, Items, Sum, Term, parsed, term_of
from finetti.symbolic.manuscript.tokens import Unreadable, tokens

Holes = dict[str, Items]

# Other ways in which the field writes what the printer's templates cover. The meaning is in x1, x2, ...
_ALSO = {
    "(#1)_{(#2)}": "rf(x1, x2)",
    "(#1)_{[#2]}": "ff(x1, x2)",
    r"(#1)_{#2 \uparrow}": "rf(x1, x2)",
    r"(#1)_{#2 \downarrow}": "ff(x1, x2)",
    r"(#1)_{#2 \uparrow #3}": "Product(x1 + i*x3, (i, 0, x2 - 1))",
    r"(#1)_{#2 \downarrow #3}": "Product(x1 - i*x3, (i, 0, x2 - 1))",
    "(#1)_{+}": "Max(x1, 0)",
    "[#1]_{+}": "Max(x1, 0)",
    "#1^{+}": "Max(x1, 0)",
    "[#1]_{#2}": "rf(x1, x2)",
    "F(#1, #2; #3; #4)": "hyper([x1, x2], [x3], x4)",
    "F(#1, #2; #3, #4)": "hyper([x1, x2], [x3], x4)",
    "F(#1, #2, #3; #4)": "hyper([x1, x2], [x3], x4)",
    r"\mathrm{B}(#1, #2)": "beta(x1, x2)",
    "B_{#3}(#1, #2)": "betainc(x1, x2, 0, x3)",
    "I_{#3}(#1, #2)": "betainc_regularized(x1, x2, 0, x3)",
    r"\psi''(#1)": "polygamma(2, x1)",
    r"\Gamma'(#1)": "gamma(x1)*digamma(x1)",
    r"\operatorname{sign}(#1)": "sign(x1)",
    r"\mathscr{C}(#1, #2; #3)": "gfc(x1, x2, x3)",
    "S(#1, #2)": "stirling2",
    "|s(#1, #2)|": "stirling1",
    r"\gamma_{\mathrm{E}}": "EulerGamma",
}
# Authors use these letters for much else.
_UNSURE = ("betainc", "stirling", "gstirling", "stable_pdf", "mittag_leffler", "wright", "ngg_weight")


@dataclass(frozen=True)
class Pattern:
    """`meaning` is a formula in x1, x2, ..., or the name of a function. An `unsure` one may mean something else."""

    template: Term
    meaning: "str | Definition"
    unsure: str = ""


@dataclass(frozen=True)
class Definition:
    """Read where it is used, so that it may rest on later ones. An argument, less its shift, is the parameter."""

    name: str
    parameters: tuple[tuple[Formula, int], ...]
    body: Items | str  # or why it cannot be read
    conditions: tuple[Formula, ...] = ()


def _template(code: str) -> Term:
    try:
        if term := parsed(tokens(code)).term:
            return term
    except Unreadable as error:
        raise BadInput(f"the notation {code} cannot be read: {error}") from None
    raise BadInput(f"the notation {code} must be one product, with no + or - outside its brackets")


@cache
def built_in() -> tuple[Pattern, ...]:
    """Those with more to match come first."""
    own = {code: name for (name, _), code in TEMPLATES.items() if name not in ("factorial", "log")}
    patterns = [
        Pattern(_template(code), meaning, f"{meaning.partition('(')[0]}={code}" * meaning.startswith(_UNSURE))
        for code, meaning in (*_ALSO.items(), *own.items())
    ]
    return tuple(sorted(patterns, key=lambda p: (-len(p.template), -sum(len(f.posts) for f in p.template))))


def chosen(notation: Mapping[str, str] | None) -> list[Pattern]:
    """The table that the printer takes, turned round."""
    table = Notation(notation)
    return [Pattern(_template(code), name) for name, code in (*table.functions.items(), *table.symbols.items())]


def matches(pattern: Pattern, term: Sequence[Factor]) -> Iterator[tuple[Holes, tuple[tuple[str, Items], ...]]]:
    """At the start of the term: what fills the holes, and the scripts left over, such as the 2 of \\Gamma^2(x)."""
    template = pattern.template
    if len(term) < len(template):
        return
    holes: Holes = {}
    left: list[tuple[str, Items]] = []
    for wanted, found in zip(template, term, strict=False):
        if (rest := _factor(wanted, found, holes)) is None:
            return
        if rest and wanted is not template[-1] and not _is_power(rest):
            return
        left += rest
    if not any(mark in "_'*" for mark, _ in left):
        yield holes, tuple(left)


def _is_power(posts: Sequence[tuple[str, Items]]) -> bool:
    return [mark for mark, _ in posts] == ["^"] and (power := posts[0][1].lone) is not None and power.kind == "NUM"


def _factor(wanted: Factor, found: Factor, holes: Holes) -> Sequence[tuple[str, Items]] | None:
    posts = found.posts
    if wanted.kind == "HOLE":
        if found.kind in ("OP", "EVAL"):
            return None
        first = next(
            (i for i, (mark, _) in enumerate(posts) if wanted.posts and mark == wanted.posts[0][0]), len(posts)
        )
        holes[wanted.value], posts = Items.of(replace(found, posts=posts[:first])), posts[first:]
    elif (wanted.kind, wanted.value) != (found.kind, found.value) or not all(
        _items(a, b, holes) for a, b in zip(wanted.parts, found.parts, strict=True)
    ):
        return None
    if len(posts) < len(wanted.posts):
        return None
    pairs = zip(wanted.posts, posts, strict=False)
    return (
        posts[len(wanted.posts) :] if all(a[0] == b[0] and _items(a[1], b[1], holes, True) for a, b in pairs) else None
    )


def _items(wanted: Items, found: Items, holes: Holes, script: bool = False) -> bool:
    is_double_index = script and len(wanted.term) > 1 and all(f.kind == "HOLE" for f in wanted.term)  # a_{ij}
    if is_double_index and {*found.separators} == {","} and len(found.chains) == len(wanted.term):
        wanted = Items(tuple(Items.of(hole).chains[0] for hole in wanted.term), found.separators)
    if wanted.separators != found.separators:
        return False
    return all(_chain(a, b, holes) for a, b in zip(wanted.chains, found.chains, strict=True))


def _chain(wanted: Chain, found: Chain, holes: Holes) -> bool:
    pairs = zip(wanted.sides, found.sides, strict=False)
    return wanted.relations == found.relations and all(_sum(a, b, holes) for a, b in pairs)


def _sum(wanted: Sum, found: Sum, holes: Holes) -> bool:
    if [(f.kind, f.posts) for f in term_of(wanted)] == [("HOLE", ())]:
        value = Items((Chain((found,)),))
        return bool(found and found[0][1]) and holes.setdefault(term_of(wanted)[0].value, value) == value
    if [(sign, len(term)) for sign, term in wanted] != [(sign, len(term)) for sign, term in found]:
        return False
    pairs = (pair for (_, a), (_, b) in zip(wanted, found, strict=True) for pair in zip(a, b, strict=True))
    return all(_factor(a, b, holes) == () for a, b in pairs)
