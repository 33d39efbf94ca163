"""Numbers from formulas: the compiler, its evaluators and the checker."""
