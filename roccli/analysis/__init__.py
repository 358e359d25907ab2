"""Datasets to result tables and traces. The commands and the Python API share all of it."""
