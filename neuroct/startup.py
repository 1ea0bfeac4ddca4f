"""A quick start and end for a process of our own: a command, or a batch's worker."""

import atexit
import gc
import multiprocessing
import os
import threading
from importlib import import_module
from types import ModuleType


def import_for_good(name: str) -> ModuleType:
    """Imports a module, and spares the garbage collector from searching what stays until the process ends.

    The libraries make some 200,000 objects. Searching them as they load, and again at exit, takes longer than a click.
    """
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)


def start_worker(module: str) -> None:
    """The first call in a worker's process. It imports the module that does the work."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    import_for_good(module)


def _end_with_parent() -> None:
    """A worker that outlived a killed batch would write into the folders of the run that resumes it."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
