"""Readers that turn files into transcripts, grouped by the kind of source. `registry` lists them all."""
