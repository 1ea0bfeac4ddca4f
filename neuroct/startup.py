"""A quick start and end for a process of our own: a command, or a batch's worker."""

import atexit
import gc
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
