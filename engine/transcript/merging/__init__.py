"""Merges a colleague's edited Word file into a transcript, as edits and comments with their authors."""
