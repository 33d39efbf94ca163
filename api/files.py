"""Writing a file whole or not at all, and never over somebody's own work."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from finetti.symbolic.errors import BadInput


def require_folder(folder: Path, what: str) -> None:
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise BadInput(f"the folder of {what} does not exist, or cannot be written to; make it, or choose another")


def replaceable(path: str | os.PathLike[str], signature: str, kind: str) -> Path:
    """The file, if it is new or begins with the signature that we give that kind of file."""
    target = Path(path).resolve()
    require_folder(target.parent, f"the {kind} {path}")
    if target.exists() and not (target.is_file() and os.access(target, os.R_OK)):
        raise BadInput(f"the {kind} {path} is not a file that can be replaced; choose another name")
    if target.exists():
        start = signature.strip().encode()
        with target.open("rb") as file:
            if file.read(len(start)) not in (b"", start):
                raise BadInput(f"{path} exists and is not a finetti {kind}; choose another name, or remove it")
    return target


def write_whole(files: Mapping[Path, bytes], kind: str) -> None:
    """They share a folder."""
    last = [*files][-1]
    try:
        with tempfile.TemporaryDirectory(dir=last.parent) as folder:
            for file, data in files.items():
                Path(folder, file.name).write_bytes(data)
            for file in files:
                Path(folder, file.name).replace(file)
    except OSError as error:
        raise BadInput(f"the {kind} {last} cannot be written: {error.strerror}") from None
