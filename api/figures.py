"""The files that hold a report's figures and a command's plot."""

import hashlib
import importlib.util
import io
import itertools
import re
import warnings
from pathlib import Path
from typing import Any

from finetti.files import require_folder, write_whole
from finetti.symbolic.claims.derivation import Figure
from finetti.symbolic.errors import BadInput, FinettiError

# In a figure's metadata. A file without it is somebody's own work, and is never replaced.
_SIGNATURE = "A figure of a finetti report"
_PLOT_SIGNATURE = "A plot drawn by finetti"
_PLOT_KINDS = ("png", "pdf", "svg")
_MAX_BYTES = 200_000_000  # a larger file is taken for somebody's own, unread


def has_matplotlib() -> bool:
    return importlib.util.find_spec("matplotlib") is not None


def require_matplotlib() -> None:
    if not has_matplotlib():
        raise BadInput("a plot needs Matplotlib, the extra finetti[plot]; run pip install matplotlib")


class FigureFiles:
    """Draws figures into `contents`, under names that TeX and Markdown read as they are. It writes nothing."""

    def __init__(self, report: Path, kind: str) -> None:
        stem = re.sub(r"[^A-Za-z0-9-]", "-", report.stem)[:100]
        if stem != report.stem:  # two reports must not share their figures
            stem += "-" + hashlib.sha256(report.stem.encode(errors="replace")).hexdigest()[:6]
        files = (report.with_name(f"{stem}-figure-{number}.{kind}") for number in itertools.count(1))
        self._files, self._kind = filter(_is_free, files), kind
        self.contents: dict[Path, bytes] = {}

    def add(self, figure: Figure) -> str | None:
        if not has_matplotlib():
            return None
        image = io.BytesIO()
        name = f"the figure {figure.label or len(self.contents) + 1}"
        try:
            drawn = figure.draw()
            if not hasattr(drawn := getattr(drawn, "figure", drawn), "savefig"):
                raise BadInput("its function must return a Matplotlib figure")
            drawn.savefig(image, format=self._kind, dpi=150, metadata=_metadata(self._kind, _SIGNATURE))
        except Exception as error:  # the function is the user's own
            kind = "" if isinstance(error, FinettiError) else f"{type(error).__name__}: "
            raise BadInput(f"{name} cannot be drawn: {kind}{error}") from error
        file = next(self._files)
        self.contents[file] = image.getvalue()
        return file.name


def plot_path(path: Path) -> Path:
    """The file for a plot, if it is new or an earlier plot of ours. Ask before the work, not after it."""
    if path.suffix.lower()[1:] not in _PLOT_KINDS:
        raise BadInput(f"the plot {path} must end in .png, .pdf or .svg")
    require_matplotlib()
    require_folder(path.parent, f"the plot {path}")
    if not _is_free(path, _PLOT_SIGNATURE):
        raise BadInput(f"{path} exists and is not a finetti plot; choose another name, or remove it")
    return path


def write_plot(figure: Any, path: Path) -> None:
    image, kind = io.BytesIO(), path.suffix.lower()[1:]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a title may have letters that the font lacks
        figure.savefig(image, format=kind, dpi=150, metadata=_metadata(kind, _PLOT_SIGNATURE))
    write_whole({plot_path(path): image.getvalue()}, "plot")


def _metadata(kind: str, signature: str) -> dict[str, str | None]:
    """Without a date, so that the same figure gives the same file."""
    if kind == "png":
        return {"Software": signature}
    return {"Creator": signature, "CreationDate" if kind == "pdf" else "Date": None}


def _is_free(file: Path, signature: str = _SIGNATURE) -> bool:
    try:
        if file.is_symlink() or not file.exists():
            return not file.is_symlink()
        return file.is_file() and file.stat().st_size <= _MAX_BYTES and signature.encode() in file.read_bytes()
    except OSError:
        return False
