"""Turns corpora into training batches: corrupted text as the input, and the clean text's labels."""
