"""Spreads work that is mostly in compiled code, such as decoding or filtering slices, over the cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

LARGEST_UNTHREADED_PRODUCT = 2**18  # multiplications; above that, OpenBLAS wakes its own threads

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


def unthreaded_product(matrix: np.ndarray, columns: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`matrix @ columns`, in pieces that stay on the calling thread.

    OpenBLAS's threads wait for each other by spinning. On products this short they gain nothing, and while another
    program keeps a core busy they are several times slower.
    """
    count, step = columns.shape[-1], max(LARGEST_UNTHREADED_PRODUCT // max(matrix.size, 1), 1)
    if out is None:
        out = np.empty((*columns.shape[:-2], len(matrix), count), np.result_type(matrix, columns))
    for start in range(0, count, step):
        np.matmul(matrix, columns[..., start : start + step], out=out[..., start : start + step])
    return out
