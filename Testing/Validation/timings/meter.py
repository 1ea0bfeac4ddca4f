"""Takes a job's wall time and peak memory, and prints them as Markdown."""

import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Event
from time import perf_counter
from typing import NamedTuple

import psutil

SAMPLE_SECONDS = 0.1  # of the memory; more often would take time from the job
LEAST_MB = 100  # less is left blank: a job takes that much, unseen, from what the process has freed before
MOST_RUNS, ENOUGH_SECONDS = 10, 1.5  # a job is repeated until it reaches either, and its best run counts


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


class Row(NamedTuple):
    """`other` names what the job is held against."""

    job: str
    cost: Cost
    other: str = ""
    other_cost: Cost | None = None


def cost_of(job: Callable[[], object]) -> Cost:
    """The memory is what the job adds to this process."""
    process = psutil.Process()
    before_bytes = process.memory_info().rss
    return _best_run(job, lambda: process.memory_info().rss - before_bytes)


def cost_of_python(*arguments: object, before: Callable[[], object] = lambda: None) -> Cost:
    """Of a new interpreter, with the memory of all its processes. `before` undoes the last run, and is timed too."""

    def job() -> None:
        before()
        _run_python(arguments)

    return _best_run(job, _bytes_of_children)


def costs_in_turn(commands: Sequence[Sequence[object]], rounds: int = 4) -> list[Cost]:
    """Of new interpreters that take turns: each one's best run."""
    runs = [[_best_run(partial(_run_python, one), _bytes_of_children, 1) for one in commands] for _ in range(rounds)]
    return [min(own) for own in zip(*runs, strict=True)]


def print_table(title: str, rows: Iterable[Row]) -> None:
    print(f"\n{title}:\n\n| job | seconds | peak MB | held against | ratio |\n|---|---:|---:|---|---:|")
    for job, cost, other, other_cost in rows:
        against = f"{other}, {other_cost.seconds:#.3g} s" if other_cost else ""
        ratio = f"{cost.seconds / other_cost.seconds:.2f}" if other_cost else ""
        memory = f"{cost.peak_mb:.0f}" if cost.peak_mb > LEAST_MB else ""
        print(f"| {job} | {cost.seconds:#.3g} | {memory} | {against} | {ratio} |", flush=True)


def _run_python(arguments: Sequence[object]) -> None:
    ended = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, errors="replace")
    if ended.returncode:
        raise RuntimeError(ended.stderr)


def _best_run(job: Callable[[], object], used_bytes: Callable[[], int], most_runs: int = MOST_RUNS) -> Cost:
    times, finished = [], Event()
    with ThreadPoolExecutor(1) as watcher:
        peak_bytes = watcher.submit(_highest, used_bytes, finished)
        try:
            while len(times) < most_runs and sum(times) < ENOUGH_SECONDS:
                start = perf_counter()
                job()
                times.append(perf_counter() - start)
        finally:
            finished.set()
    return Cost(min(times), peak_bytes.result() / 1e6)


def _highest(used_bytes: Callable[[], int], finished: Event) -> int:
    highest = 0
    while not finished.wait(SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            highest = max(highest, used_bytes())
    return highest


def _bytes_of_children() -> int:
    return sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
