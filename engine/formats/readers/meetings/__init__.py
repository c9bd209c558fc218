"""Readers for the transcripts and captions of meeting and transcription apps."""
