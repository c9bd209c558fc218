"""Automatic speech recognition: Parakeet and Whisper, from a recording to timed words."""
