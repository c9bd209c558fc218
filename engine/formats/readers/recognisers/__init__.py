"""Readers for the output of speech recognition (ASR) services and programs."""
