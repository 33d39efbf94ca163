"""Feature sampling models fitted to data: which individuals have which features."""
