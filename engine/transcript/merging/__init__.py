"""Taking another person's version of a transcript into it, as edits and comments with their authors."""
