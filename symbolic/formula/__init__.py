"""Formulas as their author wrote them."""
