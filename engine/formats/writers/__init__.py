"""A writer for each export format. `engine.formats.writing` has the table of them."""
