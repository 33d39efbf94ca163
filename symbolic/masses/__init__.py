"""The formulas of random mass partitions and of the Mittag-Leffler chain."""
