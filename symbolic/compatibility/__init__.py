"""The Wasserstein geometry of a one-parameter model, after Dolera (Mathematics 10, 1136, 2022)."""
