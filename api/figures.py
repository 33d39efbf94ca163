"""The files that hold a report's figures."""

import hashlib
import importlib.util
import io
import itertools
import re
from pathlib import Path

from finetti.symbolic.claims.derivation import Figure
from finetti.symbolic.errors import BadInput, FinettiError

# In a figure's metadata. A file without it is somebody's own work, and is never replaced.
_SIGNATURE = "A figure of a finetti report"


def has_matplotlib() -> bool:
    return importlib.util.find_spec("matplotlib") is not None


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
        metadata = {"Creator": _SIGNATURE, "CreationDate": None} if self._kind == "pdf" else {"Software": _SIGNATURE}
        name = f"the figure {figure.label or len(self.contents) + 1}"
        try:
            drawn = figure.draw()
            if not hasattr(drawn := getattr(drawn, "figure", drawn), "savefig"):
                raise BadInput("its function must return a Matplotlib figure")
            drawn.savefig(image, format=self._kind, dpi=150, metadata=metadata)
        except Exception as error:  # the function is the user's own
            kind = "" if isinstance(error, FinettiError) else f"{type(error).__name__}: "
            raise BadInput(f"{name} cannot be drawn: {kind}{error}") from error
        file = next(self._files)
        self.contents[file] = image.getvalue()
        return file.name


def _is_free(file: Path) -> bool:
    if file.is_symlink() or not file.exists():
        return not file.is_symlink()
    try:
        return file.is_file() and _SIGNATURE.encode() in file.read_bytes()
    except OSError:
        return False
