"""Progress reports and cancellation for long-running work."""

from collections.abc import Callable

Report = Callable[[float], None]
"""A callback for the fraction of the work done, from 0 to 1. It can cancel by raising `Cancelled`."""


class Cancelled(Exception):
    """The user stopped the work."""


def ignore(share: float) -> None:
    """A `Report` callback that discards the progress."""
