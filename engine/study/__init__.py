"""Studies. A study is a folder of transcripts and recordings that are searched and exported together."""
