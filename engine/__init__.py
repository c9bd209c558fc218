"""Stet's engine: all the code that works without the graphical interface."""
