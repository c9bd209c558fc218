"""The Names panel and the export preview, where the user checks which names an export would reveal."""
