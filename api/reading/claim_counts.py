"""A table of how many policies had 0, 1, 2, ... claims, or the claims of each policy. What is ambiguous is asked."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from finetti.reading.columns import Column, Columns, as_columns, table_of, transposed
from finetti.reading.frames import columns_of
from finetti.reading.numerals import Cell, count, is_number
from finetti.reading.sheets import Row, Sheet, listed
from finetti.reading.sources import Source
from finetti.reading.vocabulary import COUNT, label, plain_name, says_total
from finetti.symbolic.errors import BadInput

ClaimLayout = Literal["table", "policies"]

MAX_CLASSES = 10_000

_HOLDERS = "policies|(policy ?)?holders|drivers|customers|insureds?|contracts|persons|people|vehicles|units"
# These match a header's plain name.
_POLICIES = re.compile(rf"((number|no|num|nb|n|count)( of)? )?({_HOLDERS})\b.*|policy counts?")
_FREQUENCY = re.compile(rf"(observed )?({COUNT})( .*)?|observed|number|[nfy]( ?[kx])?")
_CLAIMS = re.compile(
    r"((number|no|num|nb|n|count)( of)? ?)?(claims?|accidents?|events?)"
    r"( ?(counts?|numbers?|nb|no|made|filed|per \w+|[kx]))?|[kx]"
)
_HEADER = re.compile("|".join(f"({names.pattern})" for names in (_POLICIES, _FREQUENCY, _CLAIMS)))
_FROM = re.compile(
    r"(?:>=|≥|\+|at least) ?(\d+)|(\d+) ?(?:\+|-|plus|(?:or|and|&) (?:more|over|above|up|higher|greater))",
    re.IGNORECASE,
)
_ABOVE = re.compile(r"(?:>|more than|over|above) ?(\d+)", re.IGNORECASE)
_RANGE = re.compile(r"\d+ ?(-|–|to) ?\d+")
_TALLEST_ACROSS = 30  # rows of a sheet whose classes run from left to right


@dataclass(frozen=True)
class ClaimChoices:
    """`claims` and `policies` name columns. `open_class` is the number of claims to assume in a class such as 7+."""

    layout: ClaimLayout | None = None
    claims: str | int | None = None
    policies: str | int | None = None
    open_class: int | None = None


@dataclass(frozen=True)
class ClaimReading:
    counts: dict[int, int]
    description: str
    notes: tuple[str, ...] = ()


def read_claims(source: Source, choices: ClaimChoices) -> ClaimReading:
    """Only classes with a policy are kept."""
    data = source.data
    with source.named(has_flags=False):
        if source.is_file:
            asked = [name for name in (choices.claims, choices.policies) if name is not None]
            table = _across(sheet := source.cells()) or table_of(sheet, _HEADER, asked)
        else:
            table = columns_of(data)
            if isinstance(data, Mapping) and table.columns[0].name is None:
                choices = replace(choices, claims=choices.claims or (2 if choices.layout == "policies" else 1))
            elif not table.columns[0].cells[1:] and all(_is_class(column.name or "") for column in table.columns):
                rows = [Row(column.place, (column.name or "", *column.cells)) for column in table.columns]
                table = Columns(as_columns(None, rows), is_typed=False)
        found = _from_table(table, choices)
        if not (counts := {k: policies for k, policies in sorted(found.counts.items()) if policies}):
            raise BadInput("every count is 0, so there is no policy")
        if len(counts) > MAX_CLASSES:
            raise BadInput(f"it has {len(counts):,} different numbers of claims, and the limit is {MAX_CLASSES:,}")
    return ClaimReading(counts, found.description, table.notes + found.notes)


def _least(cell: Cell) -> int | None:
    """The fewest claims in an open class; None for any other cell."""
    if not isinstance(cell, str) or cell.isdigit() or len(cell) > 30:
        return None
    if found := _FROM.fullmatch(cell):
        return int(found[1] or found[2])
    return int(found[1]) + 1 if (found := _ABOVE.fullmatch(cell)) else None


def _is_class(cell: Cell) -> bool:
    return is_number(cell) or _least(cell) is not None or bool(_RANGE.fullmatch(str(cell)))


def _across(sheet: Sheet) -> Columns | None:
    """A table as journals print it: a row of classes, and the counts below. Or a lone row of numbers."""
    rows = sheet.rows
    start = next(
        (place for place, row in enumerate(rows[:_TALLEST_ACROSS]) if sum(map(_is_class, row.cells)) > 1), None
    )
    if start is None or rows[_TALLEST_ACROSS:]:
        return None
    top = rows[start]
    is_named = not _is_class(top.cells[0])
    classes = [label(cell) for cell in top.cells[is_named:]]
    block = [*itertools.takewhile(lambda row: any(map(is_number, row.cells[1:])), rows[start:])]
    is_lone = len(rows) == 1 and len(classes) > 2
    is_headed = is_named and classes[0] in ("0", "1") and _CLAIMS.fullmatch(plain_name(top.cells[0]))
    if not (is_lone or is_headed or classes[:3] == ["0", "1", "2"]):
        return None
    notes = (f"Left out as a title or a note: row {row.number}." for row in rows if row not in block)
    return transposed(sheet, block, is_named, *notes)


def _only(columns: Sequence[Column], names: re.Pattern[str], argument: str) -> Column | None:
    found = [column for column in columns if names.fullmatch(column.plain)]
    if found[1:]:
        raise BadInput(f"any of the columns {listed(found)} may hold the {argument}; choose one with {argument}=")
    return found[0] if found else None


def _from_table(table: Columns, choices: ClaimChoices) -> ClaimReading:
    claims, policies = (None if name is None else table.named(name) for name in (choices.claims, choices.policies))
    if policies and (policies is claims or choices.layout == "policies"):
        raise BadInput("policies= names the column of a table that says how many policies each class has")
    claims = claims or _only([column for column in table.columns if column is not policies], _CLAIMS, "claims")
    others = [column for column in table.columns if column is not claims and column is not policies]
    others = [column for column in others if 2 * sum(map(_is_class, column.cells[:1000])) >= len(column.cells[:1000])]
    if choices.layout != "policies":
        policies = policies or _only(others, _POLICIES, "policies")
        policies = policies or _only(others if claims else others[1:] or others, _FREQUENCY, "policies")
    others = [column for column in others if column is not policies]
    plain = [column for column in others if not column.is_index]
    if not (claims or policies or others):
        raise BadInput(f"none of the columns {listed(table.columns)} holds numbers; name the claims with claims=")
    if choices.layout == "policies" or (claims and not policies and not choices.layout and _is_each(claims, plain)):
        if not claims and len(plain or others) > 1:
            raise BadInput(f"the columns {listed(plain or others)} all hold numbers; choose one with claims=")
        return _each(claims or (plain or others)[0], table, choices.open_class)
    if not claims:
        if len(table.columns) == 1:
            return _in_order(policies or others[0], choices.layout is not None)
        candidates = plain if len(plain) + bool(policies) == 2 else others
        is_pair = len(candidates) + bool(policies) == 2
        if not (is_pair and (policies or choices.layout or _starts_a_table(candidates[0]))):
            raise BadInput(
                f"it is not clear what the columns {listed(table.columns)} hold; name those of a table with claims= "
                'and policies=, or give claims= and layout="policies" if each row is one policy'
            )
        claims, plain = candidates[0], candidates[1:]
    if not policies:
        if len(plain) != 1 or not (choices.layout or not plain[0].plain or _starts_a_table(claims)):
            raise BadInput(
                f"column {claims} holds the claims; name the column of the numbers of policies with policies=, "
                'or give layout="policies" if each row is one policy'
            )
        policies = plain[0]
    found = _classes(claims, policies, choices.open_class)
    if claims.is_index and claims.name is not None and not (choices.layout or choices.claims):
        _require_peak([size for _, size in sorted(found.counts.items())])  # the index may only number the policies
    return found


def _is_each(claims: Column, plain: Sequence[Column]) -> bool:
    """Whether each row is one policy: no column could count them, or the same claims come again and again."""
    repeats = 2 * len({*claims.cells}) <= len(claims.cells)
    return repeats and (not plain or len(claims.cells) > _TALLEST_ACROSS) and all(column.plain for column in plain)


def _starts_a_table(column: Column) -> bool:
    """It rises from 0, and is too short to be the numbers of the rows."""
    values = [*filter(is_number, column.cells)]
    is_rising = column.rises() and bool(values) and count(values[0], ".") == 0
    return is_rising and not (column.is_consecutive and len(values) > _TALLEST_ACROSS)


def _numbers_of_claims(column: Column, sizes: Sequence[int], assumed: int | None) -> tuple[list[int], list[str]]:
    """An open class is never read as its lower end unless the user says so."""
    known = {cell: _least(cell) for cell in dict.fromkeys(column.cells)}
    for cell in known:
        if isinstance(cell, str) and _RANGE.fullmatch(cell):
            place = f"row {column.rows[column.cells.index(cell)]}, column {column}"
            raise BadInput(f"{place}: {cell!r} pools several numbers of claims; give each a row of its own")
    opened = {cell: least for cell, least in known.items() if least is not None}
    values = replace(column, cells=tuple(opened.get(cell, cell) for cell in column.cells)).counts()
    notes = []
    for cell, least in opened.items():
        place = f"row {column.rows[column.cells.index(cell)]}, column {column}"
        if any(value >= least and other != cell for value, other in zip(values, column.cells, strict=True)):
            raise BadInput(f"{place}: the open class {cell!r} overlaps another")
        if not (size := sum(size for size, other in zip(sizes, column.cells, strict=True) if other == cell)):
            continue
        if assumed is None or assumed < least:
            raise BadInput(
                f"{place}: {cell!r} is an open class, so the claims of its policies are not known; give the true "
                f"numbers, or a number to assume for them all, from open_class={least} up"
            )
        values = [assumed if other == cell else value for value, other in zip(values, column.cells, strict=True)]
        notes.append(
            f"The open class {cell!r}, of size {size}, is taken to have {assumed} claims a policy. The fits, "
            f"the totals and Robbins' estimates from {max(least - 1, 0)} claims up rest on that."
        )
    return values, notes


def _classes(claims: Column, policies: Column, assumed: int | None) -> ClaimReading:
    has_total = bool(claims.cells[1:]) and (claims.cells[-1] == "" or says_total(claims.cells[-1]))
    sizes, last = policies.counts(), claims.rows[-1]
    if has_total:
        claims, stated = replace(claims, cells=claims.cells[:-1]), sizes.pop()
        if stated != sum(sizes):
            raise BadInput(f"row {last} seems to be a total, but the others add up to {sum(sizes)}, not {stated}")
    values, notes = _numbers_of_claims(claims, sizes, assumed)
    counts: dict[int, int] = {}
    for row, value, size in zip(claims.rows, values, sizes, strict=False):
        if value in counts:
            raise BadInput(
                f"row {row}, column {claims}: {value} claims come twice, and a table has each class once; remove a "
                'total, or give layout="policies" if each row is one policy'
            )
        counts[value] = size
    if sizes[3:] and sizes[-1] == sum(sizes[:-1]) and values[-1] == sum(values[:-1]) > values[-2] + 1:
        raise BadInput(f"row {last} is the sum of the rows above; remove it if it is a total, or else move it up")
    notes += [f"Left out as a total: row {last}."] * has_total
    return ClaimReading(counts, f"a table, with claims in column {claims} and policies in column {policies}", (*notes,))


def _each(claims: Column, table: Columns, assumed: int | None) -> ClaimReading:
    values, notes = _numbers_of_claims(claims, [1] * len(claims.cells), assumed)
    is_sum, last = values[-1] == sum(values[:-1]), claims.rows[-1]
    if any(says_total(column.cells[-1]) for column in table.columns):
        if not is_sum:
            raise BadInput(f"row {last} seems to be a total, but the others add up to {sum(values[:-1])}")
        values, notes = values[:-1], [*notes, f"Left out as a total: row {last}."]
    elif table.is_typed and is_sum and values[5:] and values[-1] > 2 * max(values[:-1]):
        raise BadInput(f"row {last} is the sum of the rows above; remove it if it is a total, or else move it up")
    return ClaimReading(Counter(values), f"a row for each policy, with its claims in column {claims}", (*notes,))


def _in_order(policies: Column, is_stated: bool) -> ClaimReading:
    sizes = policies.counts()
    if not is_stated:
        _require_peak(sizes)
    return ClaimReading(dict(enumerate(sizes)), "the numbers of policies with 0, 1, 2, ... claims")


def _require_peak(sizes: list[int]) -> None:
    """Bare numbers pass for a table if they are large, and rise to one peak and fall but for noise."""
    peak = sizes.index(max(sizes))
    outward = (*itertools.pairwise(sizes[peak:]), *itertools.pairwise(sizes[peak::-1]))
    is_peaked = all(after <= before or (after - before) ** 2 <= 4 * (before + after) for before, after in outward)
    if not (is_peaked and max(sizes) >= max(2 * len(sizes), 4 * sizes[-1])):
        raise BadInput(
            'bare numbers can be read in two ways; give layout="table" if they are the numbers of policies with '
            '0, 1, 2, ... claims, or layout="policies" if each is the claims of one policy'
        )
