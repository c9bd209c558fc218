"""Quoting from a transcript: copying a passage with its source, tables of quotes, and audio clips."""
