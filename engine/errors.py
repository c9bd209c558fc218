"""The one kind of error that users are shown."""


class StetError(Exception):
    """An error that the user can act on. Its message is one line that names the file or value and why."""
