"""The hunt for counterexamples, and the verdict."""
