"""The transcript model: turns, suggestions, review, edits and undo. It needs neither Qt nor torch."""
