"""From a LaTeX or Markdown manuscript to its displays and directives."""

import os
from pathlib import Path

from finetti.reading.markdown_math import Markdown
from finetti.reading.tex_files import Folder
from finetti.reading.tex_passages import Reader
from finetti.reading.tex_tokens import Source, Token
from finetti.symbolic.manuscript.passages import MARKDOWN_SUFFIXES, SUFFIXES, Passage


def passages(path: str | os.PathLike[str]) -> list[Passage]:
    """In the order of reading, with macros expanded and \\input followed. No TeX is run."""
    file = Path(path)
    start = Token(file.name, str(file), 1)
    if file.suffix.lower() not in SUFFIXES:
        raise start.error("a manuscript is LaTeX or Markdown; name a .tex, .md, .markdown, .qmd or .Rmd file")
    folder = Folder(file)
    text, reader = folder.text(file, start), Reader(folder)
    if file.suffix.lower() in MARKDOWN_SUFFIXES:
        Markdown(text, str(file), reader).read()
    else:
        reader.document(Source(text, str(file)))
    return reader.found
