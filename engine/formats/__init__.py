"""Readers and writers for each file format. Nothing here imports torch."""
