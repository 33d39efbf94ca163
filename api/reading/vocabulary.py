"""What the words of a header or a label say about the cells beside them."""

import re
import unicodedata
from collections.abc import Collection

from finetti.reading.numerals import Cell

COUNT = "counts?|abundances?|freq|frequency|frequencies|occurrences|individuals|reads|anzahl|nombre|cantidad|aantal"
# These match a plain name.
COUNTED = re.compile(rf"(.* )?({COUNT})|n|number|total")
INDEX = re.compile(r"|unnamed \d+|index|row|no|nr|rank|(.* )?(id|code)|plot|site|year|sample|transect|date|day")
NAMING = ("species", "taxon", "otu")  # headers that are hardly ever labels too
_SHARE = re.compile(r"(.* )?(percent|percentage|pct|share|proportion|prop)( .*)?")

TWO_NAMES = re.compile(r"(.*[^\W\d].*?) ?(?:[\\/×]| by | vs\.? ) ?(.*[^\W\d].*)")  # as in Hair \ Eye
_YEAR = re.compile(r"(19|20)\d\d")
_MISSING = re.compile(r"n/?a|nan|null|none|[-?.–—]+|#.*[!?]|#n/a", re.IGNORECASE)
_TOTAL = re.compile(
    r"\b((sub|grand)?totals?|totaux|totale|totaal|totalt|sum|summe|suma|somme|gesamt\w*|insgesamt|overall|razem|celkem|"
    r"toplam|итого|всего|[合总總小][計计]|합계)\b|^all( \w+)?$"
)


def plain_name(cell: Cell) -> str:
    """Lower-case words without accents or punctuation, for comparing headers."""
    letters = (c for c in unicodedata.normalize("NFKD", str(cell)) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", "".join(letters)).casefold()))


def label(cell: Cell) -> str:
    """A spreadsheet may write the level 2 as 2.0."""
    text = str(cell)
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text) if text.endswith((".0", ",0", ".00", ",00")) else text


def is_missing(cell: Cell) -> bool:
    return cell == "" or bool(_MISSING.fullmatch(str(cell)))


def are_years(cells: Collection[Cell]) -> bool:
    return bool(cells) and all(_YEAR.fullmatch(label(cell)) for cell in cells)


def says_total(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_TOTAL.search(cell.casefold()))


def is_only_total(name: str) -> bool:
    return bool(re.fullmatch(r"(grand |row |column |sub ?)?(totals?|sum)", plain_name(name)))


def is_share(name: str) -> bool:
    """A level such as 5% or <10 % has a number in it."""
    return not re.search(r"\d", name) and ("%" in name or bool(_SHARE.fullmatch(plain_name(name))))


def lookalikes(labels: Collection[Cell]) -> tuple[str, str] | None:
    """Two labels that differ only in spaces, markup, stops or capitals, as slips do. Aa and aa stay apart."""
    spellings: dict[str, str] = {}
    for name in map(str, labels):
        text = name.replace(" ", "")
        if not (text.isascii() and text.isalnum()):
            text = re.sub(r"\x1b\[[\d;]*m|</?[a-z]+ ?/?>|&nbsp;|\s", "", unicodedata.normalize("NFKC", name))
            text = text.strip("*_`'\",;:").rstrip(".") or name
        if (other := spellings.setdefault(text.casefold() if text[2:] else text, name)) != name:
            return other, name
    return None


def slips(labels: Collection[Cell]) -> list[str]:
    """A note, where labels that look alike may well be different, as words and genes are."""
    found = lookalikes(labels)
    return [f"{found[0]!r} and {found[1]!r} are counted apart. Spell them alike if they are one."] if found else []
