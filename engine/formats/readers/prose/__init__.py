"""Readers for typed text: plain prose, Markdown, and scripts (lines that start with a speaker or a time)."""
