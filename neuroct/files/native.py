"""Calls into compiled readers and writers, which print their complaints where Python would raise them."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

STDERR = 2
_redirection = RLock()


@contextmanager
def silenced() -> Iterator[None]:
    """Drops what ITK, GDCM and VTK print: it repeats our own message, and with a path that may name the patient."""
    with _redirection, Path(os.devnull).open("wb") as nowhere:
        sys.stderr.flush()
        original = os.dup(STDERR)
        try:
            os.dup2(nowhere.fileno(), STDERR)
            yield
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
