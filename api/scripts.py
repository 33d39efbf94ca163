"""Derivation scripts: a user's own, and the papers that come with finetti."""

import os
import runpy
import sys
import threading
import traceback
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

from finetti.checking import DIGITS, TIMEOUT, Progress, Stage, check_derivation, started
from finetti.numeric.compiler.precision import Backend, Settings
from finetti.numeric.workers import mapped
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.derivation import Derivation, Step
from finetti.symbolic.claims.result import CheckedDerivation, Measured, Result
from finetti.symbolic.errors import BadInput, FinettiError

_DERIVING = threading.Lock()  # a script has the process to itself: its module, its path and its precision


def _run(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise BadInput(f"there is no file {path}")
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)  # as `python script.py` does, so that it can import its neighbours
    try:
        return runpy.run_path(str(path), run_name="__derivation__")
    except SyntaxError as error:
        raise BadInput(f"{error.filename or path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        kind = "" if isinstance(error, FinettiError) else f"{type(error).__name__}: "
        raise BadInput(f"{path}{f':{lines[-1]}' if lines else ''}: {kind}{error}") from error
    finally:
        sys.path.remove(folder)


def _derivations(path: Path) -> list[Derivation]:
    """Those among the script's variables, and one more of any claims that belong to none."""
    named = [
        (f"{name}[{key}]" if key is not None else name, item)
        for name, value in _run(path).items()
        if not name.startswith("__")
        for key, item in (
            value.items()
            if isinstance(value, dict)
            else enumerate(value)
            if isinstance(value, list | tuple)
            else [(None, value)]
        )
    ]
    derivations = list({id(item): item for _, item in named if isinstance(item, Derivation)}.values())
    seen = {
        (step.claim.statement, step.claim.domain) for d in derivations for step in d.steps if isinstance(step, Step)
    }
    loose = Derivation(path.name)
    for name, item in named:
        stated = item.claim if isinstance(item, Result) else item
        if isinstance(stated, Claim) and (stated.statement, stated.domain) not in seen:
            seen.add((stated.statement, stated.domain))
            if isinstance(item, Measured):
                loose.measured("", item, label=name)
            else:
                loose.claim("", stated, label=stated.label or name)
    if not seen:
        raise BadInput(f"{path} holds no claim; keep a finetti.Derivation or a finetti.claim in a top-level variable")
    return derivations + [loose] * bool(loose.steps)


def check_script(path: str | os.PathLike[str], given: Any = (), **options: Any) -> list[CheckedDerivation]:
    """Run a Python file and check the derivations it defines. The options are those of `check_derivation`."""
    return [check_derivation(derivation, given, **options) for derivation in _derivations(Path(path))]


def _paper_files() -> dict[str, Path]:
    files = (Path(str(file)) for file in resources.files("finetti.derivations").iterdir())
    return {file.stem.replace("_", "-"): file for file in sorted(files) if file.suffix == ".py" and file.stem[0] != "_"}


def paper_names() -> list[str]:
    return list(_paper_files())


def _paper(name: str) -> Derivation:
    """A worker sends it back, so its figures are `partial`s of public functions."""
    with _DERIVING:
        return _derivations(_paper_files()[name])[0]


def papers(
    names: str | Iterable[str] = (),
    *,
    given: Any = (),
    digits: int = DIGITS,
    timeout: float | None = TIMEOUT,
    backend: Backend = "auto",
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> dict[str, CheckedDerivation]:
    """Check the derivations of these papers afresh, or of all. An executor also derives them."""
    settings = Settings(digits, timeout, backend)
    files = _paper_files()
    chosen = [names] if isinstance(names, str) else list(names) or list(files)
    if unknown := [name for name in chosen if name not in files]:
        raise BadInput(f"there is no paper {unknown[0]!r}; the papers are {', '.join(files)}")
    # The long papers go first, so that the workers end on short claims, and together.
    order = sorted(dict.fromkeys(chosen), key=lambda name: -files[name].stat().st_size)
    tell = progress or (lambda *_: None)
    derived, waiting, counts = mapped(_paper, order, executor), {}, []
    for done, name in enumerate(order):
        tell(done, len(order), Stage(f"deriving {name}"))
        waiting[name] = started(paper := next(derived), given, settings, executor)
        counts.append(sum(isinstance(step, Step) for step in paper.steps))

    def among_all(place: int, done: int, _: int, stated: Claim | Stage) -> None:
        tell(sum(counts[:place]) + done, sum(counts), replace(stated, label=f"{order[place]}: {stated.label}"))

    checked = {name: waiting[name](partial(among_all, place)) for place, name in enumerate(order)}
    return {name: checked[name] for name in chosen}
