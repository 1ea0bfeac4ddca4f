"""The three stages of every run: reading, computing and writing."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

from neuroct.progress import Progress, part_of

READ, COMPUTED = 0.1, 0.7  # how far a run has come after reading, and after computing

Result = TypeVar("Result")


def timed(
    workflow: Callable[..., Result], progress: Progress, *inputs: object, **options: object
) -> tuple[Result, float]:
    """The workflow's result, and the seconds that it took."""
    start = perf_counter()
    result = workflow(*inputs, **options, progress=part_of(progress, READ, COMPUTED))
    return result, perf_counter() - start


def while_writing(progress: Progress) -> Progress:
    return part_of(progress, COMPUTED, 1)
