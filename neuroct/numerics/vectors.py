"""Arithmetic on rows of vectors."""

import numpy as np


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(dots(vectors, vectors))


def dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", first, second)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Zero vectors stay zero."""
    return vectors / np.maximum(lengths(vectors), 1e-30)[..., None]
