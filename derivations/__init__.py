"""One script per paper, written as a user would write their own."""
