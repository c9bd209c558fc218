"""What Stet keeps on disk for the user: atomic files, typed settings and lists."""
