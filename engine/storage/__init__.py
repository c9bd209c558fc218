"""Reading and writing the user's files: atomic saves, text decoding, settings and word lists."""
