"""The window's shared infrastructure: commands, background jobs, dialogs, notices, settings and theme."""
