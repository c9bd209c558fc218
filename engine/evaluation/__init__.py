"""Scores restored punctuation, capitals and spaces against reference texts."""
