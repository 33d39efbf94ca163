"""Python's containers as columns: sequences, arrays, mappings, and pandas objects, which are known by their methods."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

from finetti.reading.columns import Columns, as_columns
from finetti.reading.sheets import MAX_ROWS, as_rows
from finetti.symbolic.errors import BadInput


def columns_of(data: Any) -> Columns:
    """Rows count from 1. A mapping gives two columns, or one for each key if its values are lists."""
    is_scalar = getattr(data, "ndim", None) == 0
    if isinstance(data, Sized) and not is_scalar and len(data) > MAX_ROWS:
        raise BadInput(f"it has more than {MAX_ROWS:,} rows, which is the limit; total the data first, in a Counter")
    header: list[Any] | None = None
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
        has_index = not (type(data.index).__name__ == "RangeIndex" and data.index.name is None)
        index = [data.index.name or ("index" if data.index.dtype.kind in "iuf" else "")] * has_index
        header, records = (
            [*index, *data.columns],
            data.astype(object).where(data.notna(), None).itertuples(has_index, None),
        )
    elif isinstance(data, Iterable) and not isinstance(data, bytes | set | frozenset) and not is_scalar:
        records = (item if isinstance(item, list | tuple) else [item] for item in map(native, native(data)))
    else:
        raise BadInput(f"a {type(data).__name__} is not data; give a path, list, array, mapping, Series or DataFrame")
    rows = as_rows((number, _filled(number, record)) for number, record in enumerate(records, 1))
    if not rows:
        raise BadInput("it holds no data")
    return Columns(as_columns(header, rows), is_typed=False)


def native(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _filled(number: int, record: Iterable[Any]) -> list[Any]:
    values = [*map(native, record)]
    if all(value is None or (isinstance(value, float) and value != value) for value in values):
        raise BadInput(f"row {number} has no value")
    return values
