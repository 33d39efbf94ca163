"""Proofs to read, to keep in a file, and to check again without the search."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from finetti.files import replaceable, write_whole
from finetti.numeric.checker.verdict import replayed
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.result import CheckedDerivation, Result
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.proof import storage
from finetti.symbolic.proof.account import Proof

DIGITS = 50
TIMEOUT = 20.0

_MAX_BYTES = 20_000_000
_SIGNATURE = json.dumps({"format": storage.FORMAT}, indent=1).removesuffix("\n}")


def proof(result: Result) -> Proof:
    """The numbered steps that prove a result. `print` shows them as text, and `latex` typesets them."""
    if not isinstance(result, Result) or not result.certificate:
        raise BadInput("only a result whose verdict is proved has a proof; look at its verdict and reason first")
    return Proof.of(result.claim, result.certificate)


def _results(checked: Any) -> Iterator[Result]:
    if isinstance(checked, Result):
        yield checked
    elif isinstance(checked, CheckedDerivation):
        yield from checked.results
    elif isinstance(checked, Iterable) and not isinstance(checked, str):
        for item in checked.values() if isinstance(checked, Mapping) else checked:
            yield from _results(item)
    else:
        raise BadInput("proofs come from what check, check_derivation, check_script, papers or a derive returned")


def proofs_path(path: str | os.PathLike[str]) -> Path:
    if Path(path).suffix.lower() != ".json":
        raise BadInput(f"the file of proofs {path} must end in .json")
    return replaceable(path, _SIGNATURE, "file of proofs")


def save_proofs(checked: Any, path: str | os.PathLike[str]) -> Path:
    """Write each proved claim among the results, with its certificate, as JSON."""
    target = proofs_path(path)
    proved = [storage.as_data(r.claim, r.certificate) for r in _results(checked) if r.certificate]
    for data in proved:
        try:
            storage.from_data(data)
        except BadInput as error:
            raise OutOfReach(f"the proof of {data['claim']} cannot be written as text: {error}") from None
    content = json.dumps({"format": storage.FORMAT, "proofs": proved}, indent=1) + "\n"
    write_whole({target: content.encode()}, "file of proofs")
    return target


def recheck(proofs: Any, *, timeout: float | None = TIMEOUT) -> list[Result]:
    """Check the proofs in a file, or those of some results, with the checker alone."""
    if isinstance(proofs, str | os.PathLike):
        pairs = _read(Path(proofs))
    else:
        pairs = [(r.claim, r.certificate) for r in _results(proofs) if r.certificate]
    if not pairs:
        raise BadInput("there is no proof to check; save a result whose verdict is proved")
    return [replayed(claim, certificate, Settings(DIGITS, timeout, "auto")) for claim, certificate in pairs]


def _read(path: Path) -> list[Any]:
    try:
        if not path.is_file():
            raise BadInput("there is no such file")
        if path.stat().st_size > _MAX_BYTES:
            raise BadInput(f"it is larger than {_MAX_BYTES // 10**6} MB")
        data = json.loads(path.read_bytes())
        if (
            not isinstance(data, dict)
            or data.get("format") != storage.FORMAT
            or not isinstance(data.get("proofs"), list)
        ):
            raise BadInput(f"it is not in the format {storage.FORMAT!r}")
        return [*map(storage.from_data, data["proofs"])]
    except (OSError, ValueError, RecursionError) as error:
        raise BadInput(
            f"{path} cannot be read as proofs: {error}; give a file that --save-proofs or save_proofs wrote"
        ) from None
