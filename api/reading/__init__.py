"""From files and containers to counts, tables and matrices."""
