"""Spreads work that is mostly in compiled code, such as decoding or filtering slices, over the cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """As many as ITK takes, so that one setting limits both: a batch gives each of its workers a single thread."""
    import SimpleITK as sitk  # slow to import, above all in Slicer

    return sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in the items' order. The first error is raised, and items that have not begun are dropped."""
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(function, items))
