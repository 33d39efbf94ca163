"""Measure-valued Pólya urns: their schemes and their exact laws."""
