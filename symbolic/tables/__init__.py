"""Models of contingency tables."""
