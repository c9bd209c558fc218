"""Turns a transcript into words, and words into a tagger's inputs. Training uses the same code."""
