"""What our SymPy functions share."""

import sympy

from finetti.symbolic.formula.nodes import Formula


class Special(sympy.Function):  # type: ignore[misc]
    def _eval_evalf(self, prec: int) -> Formula:
        return None  # else SymPy would call mpmath's function of the same name, whose stirling1 is signed

    def _latex(self, printer: object, exp: str | None = None) -> str:
        from finetti.symbolic.latex.printer import formula_latex

        return formula_latex(self) if exp is None else f"{{{formula_latex(self)}}}^{{{exp}}}"

    @classmethod
    def _require_positive(cls, what: str, *quantities: Formula) -> None:
        if any(x.is_positive is False for x in quantities):
            raise ValueError(f"{cls.__name__} needs {what}")


def all_positive(*quantities: Formula) -> bool:
    return all(x.is_positive for x in quantities)
