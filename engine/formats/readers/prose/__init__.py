"""Readers for text as people type it: plain prose, scripts with speakers and times, and Markdown."""
