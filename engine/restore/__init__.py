"""Restore: suggests punctuation, capitals and other corrections for a transcript."""
