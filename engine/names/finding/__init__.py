"""Finds unlisted names and other details that could identify someone, for the user to decide on."""
