"""Claims, their domains and their verdicts."""
