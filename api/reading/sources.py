"""Where data come from. Every command that reads data starts here."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from finetti.reading.delimited import text_sheet
from finetti.reading.sheets import MAX_BYTES, Sheet, within
from finetti.reading.workbooks import workbook_sheet
from finetti.symbolic.errors import BadInput

_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".gz", ".zip", ".pdf", ".docx", ".parquet", ".rds", ".sav")
_LAYOUTS = r"counts|spectrum|sequence|pairs|\w+-rows|grid|columns"
_FLAG = re.compile(
    r"(?<!\w)'[^']*'"  # the user's own text
    rf"|--layout (?P<layout>{_LAYOUTS})|--(?P<no>no-)?(?P<switch>header|row-labels|totals)|--(?P<name>\w+)"
)


@dataclass(frozen=True)
class Source:
    """A file's path, with what the user says of its format; or one of Python's containers."""

    data: Any
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    @property
    def is_file(self) -> bool:
        return isinstance(self.data, str | os.PathLike)

    def cells(self) -> Sheet:
        """Of delimited text, which is UTF-8 unless `encoding` says otherwise, or of one sheet of an xlsx workbook."""
        if self.decimal not in (None, ".", ","):
            raise BadInput(f"the decimal mark is a point or a comma, not {self.decimal!r}")
        if (suffix := Path(self.data).suffix.lower()) in _UNREAD:
            raise BadInput(f"a {suffix} file cannot be read; save the data as CSV or xlsx")
        try:
            with open(self.data, "rb") as file:
                data = file.read(MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            raise BadInput(f"the file cannot be read: {getattr(error, 'strerror', error)}") from None
        within(len(data), MAX_BYTES, "bytes")
        if suffix in (".xlsx", ".xlsm"):
            found = workbook_sheet(data, self.sheet)
        elif self.sheet is not None:
            raise BadInput("--sheet goes with an xlsx file only")
        else:
            found = text_sheet(data, self.delimiter, self.encoding)
        if not found.rows:
            raise BadInput("it holds no data")
        return replace(found, mark=self.decimal)

    @contextmanager
    def named(self, has_flags: bool = True) -> Iterator[None]:
        """A refusal names the source. Where no command can have asked, its remedy is an argument and not a flag."""
        was_collecting = gc.isenabled()
        gc.disable()  # rows form no cycles, and passes over millions of them would take a third of the time
        try:
            yield
        except BadInput as error:
            message = str(error)
            if not (self.is_file and has_flags):
                message = _FLAG.sub(_argument, message.replace("each with --variable", "with --variables"))
            raise BadInput(f"{self.data if self.is_file else 'the data'}: {message}") from None
        finally:
            if was_collecting:
                gc.enable()


def _argument(flag: re.Match[str]) -> str:
    if flag["layout"]:
        return f'layout="{flag["layout"]}"'
    if flag["switch"]:
        return f"{flag['switch'].replace('-', '_')}={not flag['no']}"
    return f"{flag['name']}=" if flag["name"] else flag[0]
