"""The files of a manuscript, all inside its folder."""

import os
from pathlib import Path

from finetti.reading.tex_tokens import Source, Stream, Token
from finetti.symbolic.errors import BadInput

MAX_BYTES = 5_000_000
MAX_FILES = 1000

# These come with TeX and hold no mathematics.
_TEX_FILES = {
    "glyphtounicode", "glyphtounicode-cmr", "epsf", "epsfig", "psfig", "xy", "xypic", "xyv2", "amssym",
    "amssym.def", "amstex", "pictex", "prepictex", "postpictex", "cyracc.def", "pdfcolor", "supp-pdf", "colordvi",
    "rotate", "diagxy", "tikz", "pstricks", "ulem.sty", "binhex", "random",
}  # fmt: skip
# A copy of one of these beside the manuscript would turn \binom and \log into typesetting commands.
_STANDARD_PACKAGES = ("amsmath", "amsopn", "amstex", "amssymb", "amsfonts", "amstext", "amsbsy", "mathtools", "bm")


class Folder:
    def __init__(self, manuscript: Path) -> None:
        self.path = manuscript.parent
        self._bytes = self._files = 0
        self._packages: set[Path] = set()

    def text(self, file: Path, place: Token) -> str:
        """A byte that is not UTF-8 becomes U+FFFD."""
        self._files += 1
        try:
            self._bytes += file.stat().st_size
            if not file.is_file():
                raise place.error(f"{file} is not a file; name the manuscript's main file")
            if self._bytes > MAX_BYTES or self._files > MAX_FILES:
                raise place.error(
                    f"a manuscript may have {MAX_BYTES // 10**6} MB in {MAX_FILES} files, and {file} takes it past "
                    "that; check its parts one at a time"
                )
            text = file.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise place.error(f"{file} cannot be read ({error.strerror}); check its name and permissions") from None
        if "\0" in text:
            raise place.error(f"{file} is not UTF-8 text; save it as UTF-8")
        return text + "\n"

    def find(self, *names: str) -> Path | None:
        return next((self.path / name for name in names if os.path.isfile(self.path / name)), None)

    def _holds(self, name: str | Path) -> bool:
        return Path(os.path.realpath(name)).is_relative_to(os.path.realpath(self.path))

    def _outside(self, name: str, command: Token) -> BadInput:
        return command.error(
            f"{command.text}{{{name}}} leaves the manuscript's folder; copy the file into it and use a relative name"
        )

    def follow(self, name: str, command: Token, stream: Stream) -> None:
        # TeX looks beside the main file; the subfiles and import packages also beside the file that asks.
        beside = os.path.relpath(Path(command.file).parent, self.path)
        file = self.find(f"{name}.tex", name, f"{beside}/{name}.tex", f"{beside}/{name}")
        in_package = any(source.kind == "package" for source in stream.sources)
        if file is None and (in_package or name.removesuffix(".tex") in _TEX_FILES):
            return
        if os.path.isabs(name) or not self._holds(file or self.path / name):
            raise self._outside(name, command)
        if file is None:
            raise command.error(
                f"{command.text}{{{name}}} names no file in the manuscript's folder; add the file or remove the line"
            )
        if any(os.path.realpath(source.file) == os.path.realpath(file) for source in stream.sources):
            raise command.error(f"{command.text}{{{name}}} is circular, as {file} is being read; remove the line")
        kind = "package" if in_package or file.suffix == ".sty" else "text"
        stream.open(Source(self.text(file, command), str(file), kind=kind))

    def use(self, names: str, command: Token, stream: Stream) -> None:
        """A package that is not in the folder is taken to be one of TeX's."""
        for name in reversed([name.strip() for name in names.split(",")]):
            file = self.find(f"{name}.sty")
            if file is None or file in self._packages or name in _STANDARD_PACKAGES:
                continue
            if not self._holds(file):
                raise self._outside(name, command)
            self._packages.add(file)
            stream.open(Source(self.text(file, command), str(file), kind="package"))
