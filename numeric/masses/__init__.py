"""Exact samplers of stable variables, mass partitions and the Mittag-Leffler chain."""
