"""Python's containers as columns: sequences, arrays, mappings, and pandas objects, which are known by their methods."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

from finetti.reading.columns import Columns, as_columns
from finetti.reading.sheets import MAX_ROWS, Heading, Sheet, as_rows, cleaned
from finetti.reading.vocabulary import label
from finetti.symbolic.errors import BadInput


def columns_of(data: Any) -> Columns:
    """Rows count from 1. A mapping gives two columns, or one for each key if its values are lists."""
    is_scalar = getattr(data, "ndim", None) == 0
    if isinstance(data, Sized) and not is_scalar and len(data) > MAX_ROWS:
        raise BadInput(f"it has more than {MAX_ROWS:,} rows, which is the limit; total the data first, in a Counter")
    header: list[Any] | None = None
    heading = Heading()
    records: Iterable[Any]
    if isinstance(data, Mapping) and data and all(isinstance(native(value), list | tuple) for value in data.values()):
        if len({*map(len, data.values())}) > 1:
            raise BadInput("its columns differ in length")
        header, records = [*data], zip(*data.values(), strict=True)
    elif isinstance(data, Mapping):
        records = data.items()
    elif hasattr(data, "to_frame"):
        return columns_of(data.to_frame(name="" if data.name is None else data.name))
    elif hasattr(data, "itertuples"):
        header, heading = _frame_header(data)
        cells = data.astype(object).where(data.notna(), None).itertuples(len(header) > data.shape[1], None)
        records = ((*row[0], *row[1:]) for row in cells) if data.index.nlevels > 1 else cells
    elif isinstance(data, Iterable) and not isinstance(data, bytes | set | frozenset) and not is_scalar:
        records = (item if isinstance(item, list | tuple) else [item] for item in map(native, native(data)))
    else:
        raise BadInput(f"a {type(data).__name__} is not data; give a path, list, array, mapping, Series or DataFrame")
    rows = as_rows((number, _filled(number, record)) for number, record in enumerate(records, 1))
    if not rows:
        raise BadInput("it holds no data")
    return Columns(as_columns(header, rows, None, heading), is_typed=False, across=heading.across)


def _frame_header(frame: Any) -> tuple[list[Any], Heading]:
    index, columns = frame.index, frame.columns
    if index.nlevels > 1:
        stub = ["" if name is None else name for name in index.names]
    else:
        has_index = not (type(index).__name__ == "RangeIndex" and index.name is None) or columns.nlevels > 1
        stub = [index.name or ("index" if index.dtype.kind in "iuf" else "")] * has_index
    across = tuple("" if name is None else str(name) for name in columns.names)
    if columns.nlevels == 1:
        return [*stub, *columns], Heading(len(stub) * (index.nlevels > 1), across * (index.nlevels > 1))
    levels = [tuple(label(cleaned(native(name))) for name in names) for names in columns]
    axes = [axis for axis in range(columns.nlevels) if len({names[axis] for names in levels}) > 1] or [-1]
    crossed = {place: tuple(names[axis] for axis in axes) for place, names in enumerate(levels, len(stub))}
    header = [*stub, *(" ".join(filter(None, names)) for names in crossed.values())]
    return header, Heading(len(stub), tuple(across[axis] for axis in axes), crossed)


def sheet_of(rows: Iterable[Iterable[Any]]) -> Sheet:
    """Nested lists that may have a header, as a file does."""
    return Sheet(as_rows(enumerate(([*map(native, row)] for row in rows), 1)), None)


def native(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _filled(number: int, record: Iterable[Any]) -> list[Any]:
    values = [*map(native, record)]
    if all(value is None or (isinstance(value, float) and value != value) for value in values):
        raise BadInput(f"row {number} has no value")
    return values
