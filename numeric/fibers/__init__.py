"""The tables that share their sufficient statistics, and exact conditional tests on them."""
