"""Exact mathematics: formulas, claims, proofs and LaTeX. No floats and no I/O."""
