"""Working on a whole study: its list, search, replacing, bringing it forward, and learning from it."""
