"""Finding what could identify someone, and what is still to be decided about it."""
