"""The search for proofs and closed forms. Nothing here is trusted: the checker in `proof` has the last word."""
