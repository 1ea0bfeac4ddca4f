"""The one callback through which a workflow reports progress and is cancelled."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the stage's name and the share of the work done, 0 to 1. It cancels by raising `Cancelled`."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the workflow that called it."""


def silent(stage: str, done: float) -> None:
    """Report nothing and never cancel."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a step that takes the whole job from `start` to `end`."""
    return lambda stage, done: progress(stage, start + done * (end - start))
