"""Proofs: an untrusted search, and the checker of what it finds."""
