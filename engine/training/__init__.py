"""Trains Stet's models: it builds examples from corpora and runs a recipe for each kind of engine."""
