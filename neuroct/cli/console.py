"""What the commands print: progress and warnings on standard error, values on standard output."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from neuroct.progress import Progress, silent


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown in a terminal only, and gone when the work ends."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress  # slow to import, for a script that has no use for it

    stage = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.TaskProgressColumn(), stage
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)


def print_values(title: str, rows: Iterable[Sequence[str]]) -> None:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(title, *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), sep="\n")


def print_warnings(warnings: Iterable[str]) -> None:
    sys.stdout.flush()  # so that they come last where both streams go to one log
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
