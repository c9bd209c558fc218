"""The window's features for a study, a folder of transcripts: search, replace, Process All and learning."""
