"""Scorers: each gives every word logits for some heads, and an engine adds them up."""
