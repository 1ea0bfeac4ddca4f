"""Spreads work that is mostly in compiled code, such as decoding or filtering slices, over the cores."""

import operator
import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import ceil
from pathlib import Path
from threading import current_thread
from typing import Any, TypeVar

import numpy as np

WORKER = "neuroct-worker"
MOST_THREADS = 8  # more only wait for memory, and each holds its own slab
LARGEST_UNTHREADED_PRODUCT = 2**18  # multiplications; above that, OpenBLAS wakes its own threads
IS_BLAS_UNTHREADED = os.environ.get("OPENBLAS_NUM_THREADS") == "1"  # read once, as OpenBLAS itself does
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # Linux: "max", or the time allowed, and then the period

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    """The cores that this process may use: a job scheduler or a container can allow fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        allowed, period = map(int, CPU_QUOTA.read_bytes().split())
        cores = min(cores, ceil(allowed / period))
    return cores


def thread_count() -> int:
    """One for each core, unless OMP_NUM_THREADS asks for fewer, as a batch does of its workers."""
    if current_thread().name.startswith(WORKER):  # the cores are shared out already
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(limit) if limit.isdigit() else core_count(), MOST_THREADS) or 1


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in the items' order. The first error is raised, and items that have not begun are dropped."""
    return list(stream_in_threads(function, list(items)))


def stream_in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """The same, each result as soon as it is there. Closing the stream drops the items that have not begun."""
    if len(items) < 2 or (count := thread_count()) == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(count, WORKER) as pool:
        yield from pool.map(function, items)


def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
    return map_in_threads(operator.call, jobs)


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


def unthreaded_rows(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`rows @ matrix`, likewise. The pieces take up to twice as long as the whole, so they are made only if needed."""
    if IS_BLAS_UNTHREADED:
        return rows @ matrix
    step = max(LARGEST_UNTHREADED_PRODUCT // matrix.size, 1)
    pieces, rest = np.split(rows, [len(rows) - len(rows) % step])
    return np.vstack([(pieces.reshape(-1, step, len(matrix)) @ matrix).reshape(-1, matrix.shape[1]), rest @ matrix])
