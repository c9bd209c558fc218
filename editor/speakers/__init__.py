"""The commands that assign turns to speakers, and the panel that lists the speakers."""
