"""What a completion is asked to do. The plain and the compiled one answer the same question."""

from dataclasses import dataclass

from finetti.numeric.markov.lattice import Integers


@dataclass(frozen=True)
class Problem:
    """Vectors that connect every fiber in which the first `len(weights)` columns, the signed ones, are non-negative.

    A lift asks for a Groebner basis whose moves raise the next column where they can; ties go to the column before
    it, and so on down. With `minimise`, the answer is instead the vectors that those of no greater degree need.

    The degree of a point is its product with `weights`. The first `graded` columns have some positive grading of
    their own, so two points of a fiber that share one of them are joined, by induction on that grading.
    """

    vectors: Integers
    weights: tuple[int, ...]
    graded: int
    minimise: bool = False

    @property
    def deciding(self) -> int:
        """The first column that the term order looks at."""
        return len(self.weights) - self.minimise
