"""Partition models that are checked as they are made, and the numbers and draws that any model gives."""

from collections.abc import Iterable, Mapping
from typing import Any

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.draws import generator
from finetti.numeric.partitions.blocks import block_law, gibbs_new_law, new_law
from finetti.numeric.partitions.law import Law
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.result import Verdict, point_text
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.partitions import models
from finetti.symbolic.partitions.eppf import EPPF
from finetti.symbolic.partitions.gibbs import Gibbs, PitmanYor
from finetti.symbolic.partitions.layers import Layered
from finetti.symbolic.partitions.sizes import checked_sizes

DIGITS = 30
TIMEOUT = 300.0
MAX_OBSERVATIONS = 100_000
MAX_LABELS = 10**8
_CHECKING = Settings(30, 20.0, "auto")


def _require(statement: Claim, what: str) -> None:
    result = decide(statement, _CHECKING)
    if found := result.counterexample:
        where = f"at {point_text(found.point)} " if found.point else ""
        raise BadInput(
            f"{what}, but {where}the sides are {found.lhs} and {found.rhs}; "
            "correct the formula, or narrow the conditions"
        )
    if result.verdict is Verdict.UNDECIDED:
        raise OutOfReach(f"{what}, which cannot be checked: {result.reason}")


def gibbs(weights: Any, discount: Any, given: Any = ()) -> EPPF:
    """The model with the weights V(n, k), a formula in n and k. Weights that make no EPPF are refused."""
    model = models.with_weights(weights, discount, given)
    recursion = model.recursion()
    _require(model.normalization(), "Gibbs weights need V(1, 1) = 1")
    _require(recursion, "Gibbs weights need V(n, k) = (n - k*discount)*V(n + 1, k) + V(n + 1, k + 1)")
    _require(claim(nodes.Compare(">=", recursion.lhs, 0), recursion.domain), "Gibbs weights need V(n, k) >= 0")
    return model


def dirichlet_mixture(prior: Any, given: Any = ()) -> EPPF:
    """The Ewens model with a random theta. The prior is its density, or a mapping of its values to chances."""
    model = models.mixed_ewens(prior, given)
    if not isinstance(prior, Mapping):
        _require(claim(nodes.Compare(">=", claim((prior, 0)).lhs, 0), [model.domain, "theta > 0"]), "a density is >= 0")
    _require(model.normalization(), "a prior has the total mass 1")
    return model


def _with_numbers(model: Any) -> EPPF:
    if not isinstance(model, EPPF):
        raise BadInput(f"a model is an EPPF, such as pitman_yor('1/2', 1), and {model!r} is none")
    if missing := sorted(map(str, model.parameters)):
        raise BadInput(f"no value is given for {', '.join(missing)}; give numbers, with subs or --set NAME=VALUE")
    return model


def blocks(model: EPPF, n: int, *, digits: int = DIGITS, timeout: float | None = TIMEOUT) -> Law:
    """The law of the number of blocks among n observations.

    >>> blocks(models.ewens(1), 3, digits=4).pmf
    ('0.3333', '0.5000', '0.1667')
    """
    return block_law(_with_numbers(model).laws, counted(n, "n", 1, MAX_OBSERVATIONS), Settings(digits, timeout, "arb"))


def new_blocks(
    model: EPPF,
    further: int,
    *,
    n: int | None = None,
    k: int | None = None,
    sizes: Iterable[int] | None = None,
    digits: int = DIGITS,
    timeout: float | None = TIMEOUT,
) -> Law:
    """The law of the number of new blocks in further observations, after those `sizes`; or, if Gibbs, after n and k."""
    _with_numbers(model).require_sequence()
    laws, settings = model.laws, Settings(digits, timeout, "arb")
    further = counted(further, "further", 0, MAX_OBSERVATIONS)
    if sizes is not None and n is None and k is None:
        seen = checked_sizes(sizes)
        return new_law(laws, seen, further, settings)
    if sizes is not None or not isinstance(laws, Gibbs):
        raise BadInput("give the sizes of the blocks seen; for a model of Gibbs type, n and k will do in their place")
    total = counted(n, "n", 1, 10**15)
    found = counted(k, "k", 1, total)
    return gibbs_new_law(laws, total, found, further, settings)


def sample_partition(model: EPPF, n: int, runs: int | None = None, *, seed: Any = 0) -> Any:
    """The block of each of n observations, from 0 in order of appearance. With `runs`, an array with a row for each."""
    from finetti.numeric.partitions.sampling import sample

    laws = _with_numbers(model).laws
    direct = isinstance(laws.latent if isinstance(laws, Layered) else laws, PitmanYor)
    n = counted(n, "n", 1, MAX_LABELS if direct else MAX_OBSERVATIONS)
    labels = sample(laws, n, 1 if runs is None else counted(runs, "runs", 1, MAX_LABELS // n), generator(seed))
    return labels[0] if runs is None else labels
