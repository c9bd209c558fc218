"""Readers for the files of word processors and transcription editors."""
