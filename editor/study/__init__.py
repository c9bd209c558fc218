"""Working on a whole study: its list, search, replacing, processing it, and learning from it."""
