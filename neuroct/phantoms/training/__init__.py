"""Fits the bundled models of the aneurysm workflow, to randomised phantoms alone."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

KEPT = 300

Phantom = TypeVar("Phantom")


def reused(draw: Callable[[np.random.Generator], Phantom], times: int, rng: np.random.Generator) -> Iterator[Phantom]:
    """Drawing a phantom takes longer than a step of the fit, so each comes up about so many times."""
    recent: list[Phantom] = []
    while True:
        recent = [draw(rng), *recent[:KEPT]]
        yield from (recent[index] for index in (0, *rng.integers(len(recent), size=times - 1)))
