"""Helpers shared by the readers: parsing JSON, XML, times and names, and joining speech into turns."""
