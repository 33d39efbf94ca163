"""The laws of K_n and of the number of new blocks, to a number of digits."""

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.compiler.printer import literal
from finetti.numeric.partitions import chances
from finetti.numeric.partitions.law import Law, converged
from finetti.numeric.partitions.rows import has_short_recurrence
from finetti.symbolic.partitions.gibbs import Conditioned, Gibbs
from finetti.symbolic.partitions.laws import Laws
from finetti.symbolic.partitions.sizes import Sizes

_SLOW_ROW = 1500  # from here on, one entry by its formula costs less than the whole row again


def block_law(laws: Laws, n: int, settings: Settings) -> Law:
    def one(k: int) -> str:
        return Evaluator(laws.blocks(n, k), (), settings).detailed().text

    slow = n >= _SLOW_ROW and isinstance(laws, Gibbs) and not has_short_recurrence(literal(laws.discount), n)
    slow = slow and not isinstance(laws, Conditioned)
    return converged(lambda A: chances.prior(A, laws, n), 1, n, settings, one if slow else None)


def new_law(laws: Laws, sizes: Sizes, further: int, settings: Settings) -> Law:
    return converged(lambda A: chances.posterior(A, laws, sizes, further), 0, sum(sizes) * (further + 1), settings)


def gibbs_new_law(laws: Gibbs, n: int, k: int, further: int, settings: Settings) -> Law:
    return converged(lambda A: chances.gibbs_posterior(A, laws, n, k, further), 0, n * (further + 1), settings)
