"""A folder of transcripts and recordings: its lists, its index and search, and work on all of it."""
