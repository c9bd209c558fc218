"""The page: the widget that shows the transcript and lets the user edit it."""
