"""From a formula to a function whose digits are right."""
