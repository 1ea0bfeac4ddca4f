"""Calls into compiled readers and writers, which print their complaints where Python would raise them."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from threading import RLock
from typing import Any

STDERR = 2
_redirection = RLock()


@contextmanager
def silenced() -> Iterator[Callable[[], bytes]]:
    """Diverts to a scratch file what ITK, GDCM and VTK print: it holds paths, which may name the patient.

    Gives a function that returns what has been printed.
    """
    with _redirection, TemporaryFile() as scratch:

        def printed() -> bytes:
            scratch.seek(0)
            return scratch.read()

        sys.stderr.flush()
        original = os.dup(STDERR)
        try:
            os.dup2(scratch.fileno(), STDERR)
            yield printed
        finally:
            os.dup2(original, STDERR)
            os.close(original)


def succeeds(algorithm: Any, step: Callable[[], object]) -> bool:
    """Whether a VTK reader or writer takes the step without an error."""
    errors = []
    for source in (algorithm, algorithm.GetExecutive()):
        source.AddObserver("ErrorEvent", lambda _, event: errors.append(event))
    step()
    return not errors and not algorithm.GetErrorCode()


def reads_whole(reader: Any) -> bool:
    """Runs a VTK reader. Those of the legacy .vtk format only print that a file is cut short."""
    with silenced() as printed:
        return succeeds(reader, reader.Update) and b"Error reading" not in printed()
