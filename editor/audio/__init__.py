"""The window's audio features: playback, the waveform, alignment, transcription and diarization."""
