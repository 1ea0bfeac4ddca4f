"""Workers whose process really ends, without a word, on the case named "fatal"."""

import os
from concurrent.futures import Executor


class DyingOnOneCase(Executor):
    def __init__(self, workers):
        self.workers = workers

    def submit(self, function, /, *args):
        return self.workers.submit(_call_or_die, function, *args)


def _call_or_die(function, case, *args):
    if case.name == "fatal":
        os._exit(9)
    return function(case, *args)
