"""A writer for each export format. They are listed in `engine.formats.writing.FORMATS`."""
