"""Speaker diarization: who speaks when, and so who said each word."""
