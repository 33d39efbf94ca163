"""Exchangeable random partitions."""
