"""Readers for the file formats of research corpora, annotation tools and benchmarks."""
