"""Calls into compiled readers and writers, which print their complaints where Python would raise them."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from threading import RLock
from typing import IO, Any

STDERR = 2
_redirection = RLock()


@contextmanager
def silenced() -> Iterator[IO[bytes]]:
    """Diverts to a scratch file what ITK, GDCM and VTK print: it holds paths, which may name the patient."""
    with _redirection, TemporaryFile() as printed:
        sys.stderr.flush()
        original = os.dup(STDERR)
        try:
            os.dup2(printed.fileno(), STDERR)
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
