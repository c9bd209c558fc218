"""Word times for a transcript, by forced alignment or from a recogniser's result."""
