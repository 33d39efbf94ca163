"""Random partitions, where numbers are needed."""
