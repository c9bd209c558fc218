"""Restore in the window: choosing an engine, loading it, and applying its suggestions."""
