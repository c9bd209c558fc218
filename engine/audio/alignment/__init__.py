"""Word times for a transcript, from a recogniser's result."""
