"""Exact conditional tests on contingency tables, and the fibers that they condition on."""

import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from typing import Any, get_args

from finetti.numeric.clock import Clock, seconds
from finetti.numeric.draws import generator
from finetti.numeric.fibers.fiber import Fiber
from finetti.numeric.fibers.result import FiberLaw, Method, Statistic, TableTest
from finetti.reading.crosstabs import Choices, Crosstab, Layout
from finetti.reading.sheets import listed
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.models import loglinear, model_word, toric

TIMEOUT = 300.0
MAX_TOTAL = 9 * 10**15  # so that every margin is exact in a float
MIN_SAMPLES, MAX_SAMPLES = 100, 50_000_000


def table(
    data: Any,
    model: str | TableModel | None = None,
    *,
    statistic: Statistic = "pearson",
    law: FiberLaw = "hypergeometric",
    method: Method = "auto",
    samples: int | None = None,
    seed: Any = 0,
    zeros: Any = (),
    matrix: Any = None,
    timeout: float | None = TIMEOUT,
    executor: Executor | None = None,
    layout: Layout | None = None,
    column: str | int | None = None,
    variables: Iterable[str | int] = (),
    header: bool | None = None,
    row_labels: bool | None = None,
    totals: bool | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> TableTest:
    """Test a model, by default independence, on the tables that share the sufficient statistics of `data`.

    `data` is a file's path, nested lists, an array or a DataFrame. `zeros` are the cells outside the model:
    "diagonal", or tuples of labels or of places from 0. A `matrix` of sufficient statistics may replace `model`.
    A long simulation runs on the `executor`, or on threads, with the same result.

    >>> found = table([[3, 1], [1, 3]])
    >>> print(found.p_value, found.method, found.fiber_size)
    0.4857142857 exact 5
    """
    # Loaded here, so that the other commands start no slower.
    from finetti.numeric.fibers.analysis import tested
    from finetti.reading.layouts import read_table
    from finetti.reading.sources import Source

    _choice("statistic", statistic, get_args(Statistic))
    _choice("law", law, get_args(FiberLaw))
    _choice("method", method, get_args(Method))
    _choice("layout", layout or "grid", get_args(Layout))
    if samples is not None:
        counted(samples, "samples", MIN_SAMPLES, MAX_SAMPLES)
    if matrix is not None and model is not None:
        raise BadInput("give a model or a matrix, not both")
    random, clock = generator(seed), Clock(seconds(timeout))
    names = (variables,) if isinstance(variables, str | int) else tuple(variables or ())
    with (source := Source(data, sheet, delimiter, decimal, encoding)).named():
        choices = Choices(layout, column, names, header, row_labels, totals)
        found = read_table(source, choices)
        found, stated = _modelled(found, model, matrix, zeros)
        counts = _counts(found, stated)
        if not any(counts[place] for place in stated.places):
            raise BadInput("every count in the model is 0, so there is no sample")
    result = tested(stated, counts, statistic, law, method, samples and int(samples), random, clock, executor)
    notes = (*found.notes, *_cautions(found, stated), *result.notes)
    labels = found.labels if found.shape == stated.levels else ()
    return replace(result, labels=labels, read_as=found.description or None, notes=notes)


def fiber(model: str | TableModel, table: Any, *, zeros: Any = (), timeout: float | None = TIMEOUT) -> Fiber:
    """The tables with the same sufficient statistics as this one.

    >>> fiber("independence", [[3, 1], [1, 3]]).tables()[:, 0, 0].tolist()
    [0, 1, 2, 3, 4]
    """
    from finetti.reading.layouts import read_table
    from finetti.reading.sources import Source

    with (source := Source(table)).named():
        found, stated = _modelled(read_table(source, Choices()), model, None, zeros, False)
        counts = _counts(found, stated)
    return Fiber(stated, counts, seconds(timeout))


def _choice(name: str, value: Any, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise BadInput(f"the {name} is {', '.join(allowed[:-1])} or {allowed[-1]}, not {value!r}")


def _modelled(
    found: Crosstab, model: Any, matrix: Any, zeros: Any, is_test: bool = True
) -> tuple[Crosstab, TableModel]:
    """The table, with its variables and levels in the order of the model."""
    if not isinstance(model, Iterable | TableModel | None) or not isinstance(zeros, Collection):
        raise BadInput('a model is a formula or a TableModel, and structural zeros are a list of cells or "diagonal"')
    if isinstance(model, TableModel):
        if len(zeros):
            raise BadInput("a TableModel holds its own structural zeros; give them to loglinear or toric")
        return _arranged(found, model), model
    if isinstance(model, str) and model_word(model) in ("symmetry", "quasi-symmetry"):
        found = found.matched() if len(found.shape) == 2 else found
    elif zeros == "diagonal" if isinstance(zeros, str) else not len(zeros) and _is_quasi(model):
        found = found.matched()
    levels = dict(zip(found.variables, found.shape, strict=True))
    outside = zeros if isinstance(zeros, str) else [cell for given in zeros for cell in _cells(found, given)]
    if matrix is not None:
        return found, toric(matrix, levels, outside)
    if is_test and model is None and sum(size > 1 for size in found.shape) < 2:
        raise BadInput(
            "independence needs two variables with two levels or more, and the table has the shape "
            f"{' x '.join(map(str, found.shape))}"
            + "; if columns were not told apart, give --delimiter"
            * bool(found.description)
        )
    if isinstance(model, str) and not set(found.variables) & set("AB") and re.fullmatch(r"[AB\W\d]+", model):
        levels = dict(zip("AB", found.shape, strict=True)) if len(found.shape) == 2 else levels
    return found, loglinear("independence" if model is None else model, levels, outside)


def _is_quasi(model: Any) -> bool:
    return isinstance(model, str) and model_word(model) == "quasi-independence"


def _arranged(found: Crosstab, model: TableModel) -> Crosstab:
    if sorted(found.variables) == sorted(model.variables):
        found = found.transposed(model.variables)
    diagonal = {(level,) * len(model.levels) for level in range(min(model.levels))}
    if len(found.shape) > 1 and (model.kind.endswith("symmetry") or model.zeros == diagonal):
        found = found.matched()
    is_flat = len(found.shape) == 1 or len(model.levels) == 1
    if found.shape != model.levels and not (is_flat and len(found.flat()) == model.size):
        sizes = (" x ".join(map(str, shape)) for shape in (found.shape, model.levels))
        raise BadInput("the table has {} cells, and the model {}".format(*sizes))
    return found


def _cells(found: Crosstab, given: Any) -> Iterable[Any]:
    """A text is a label, or * for every level. Anything else is a place, which the model checks."""
    cell = [*given] if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if len(cell) != len(found.shape):
        raise BadInput(f"a structural zero has a level for each of {', '.join(found.variables)}, unlike {given!r}")
    places = []
    for level, variable, labels in zip(cell, found.variables, found.labels, strict=True):
        if not isinstance(level, str):
            places.append([level])
        elif level in labels or level == "*":
            places.append([labels.index(level)] if level in labels else [*range(len(labels))])
        else:
            raise BadInput(f"{variable} has no level {level!r}, only {listed(labels)}")
    return product(*places)


def _counts(found: Crosstab, model: TableModel) -> tuple[int, ...]:
    for place, refusal in found.gaps.items():
        if place not in model.zeros:
            raise BadInput(refusal)
    if sum(found.counts.values()) > MAX_TOTAL:
        raise BadInput("the counts add up to more than 9 * 10^15, which is the limit")
    return found.flat()


def _cautions(found: Crosstab, model: TableModel) -> Iterator[str]:
    if model.kind == "matrix" and found.is_labelled:
        order = "; ".join(
            f"{name}: {listed(labels)}" for name, labels in zip(found.variables, found.labels, strict=True)
        )
        yield f"The columns of the matrix are the cells in row-major order, with the levels in this order. {order}."
    named = {axis for facet in model.facets for axis in facet}
    if model.kind == "hierarchical" and (rest := [v for axis, v in enumerate(model.variables) if axis not in named]):
        yield f"The model does not name {', '.join(rest)}, and so makes all of those levels equally likely."
