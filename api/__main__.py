"""`python -m finetti`."""

from finetti.cli import main

main()
