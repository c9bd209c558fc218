"""Readers for the output of ASR systems."""
