"""A small U-Net (Ronneberger et al. 2015) in numpy, on cells of three sizes. `unet_fitting` fits its weights."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neuroct.numerics.threads import unthreaded_rows

Weights = Mapping[str, Any]
"""A matrix and a bias for each layer. A convolution's matrix has 27 rows for each channel."""


class Level(Protocol):
    """The cells of one size. Values are arrays or tensors, whose last axis holds the channels."""

    def convolved(self, values: Any, matrix: Any) -> Any:
        """Over the 3 x 3 x 3 cells around each one."""

    def packed(self, values: Any) -> Any:
        """Onto cells of twice the size, with the eight parts of each side by side as channels."""

    def unpacked(self, cells: Any) -> Any:
        """Back from those."""


def unet(cells: Any, weights: Weights, levels: Sequence[Level]) -> Any:
    """The logits of each cell. Fitting and applying both run through this one description."""
    small, medium, large = levels

    def linear(name: str, values: Any) -> Any:
        return _added(_product(values, weights[name]), weights[f"{name}_bias"])

    def convolution(name: str, values: Any, level: Level) -> Any:
        return _rectified(_added(level.convolved(values, weights[name]), weights[f"{name}_bias"]))

    fine = convolution("fine_in", cells, small)
    middle = _rectified(linear("middle_down", small.packed(fine)))
    middle = _added(convolution("middle_in", middle, medium), middle)
    coarse = _rectified(linear("coarse_down", medium.packed(middle)))
    for name in ("coarse_1", "coarse_2", "coarse_3"):
        coarse = _added(convolution(name, coarse, large), coarse)
    middle = _added(medium.unpacked(linear("middle_up", coarse)), middle)
    for name in ("middle_1", "middle_2"):
        middle = _added(convolution(name, middle, medium), middle)
    fine = _added(small.unpacked(linear("fine_up", middle)), fine)
    fine = _added(convolution("fine_out", fine, small), fine)
    return linear("logits", _rectified(_added(linear("hidden", fine), linear("skip", cells))))


def _product(values: Any, matrix: Any) -> Any:
    """A dense level has a short product for each row of cells, but a sparse one is a single long table."""
    return unthreaded_rows(values, matrix) if isinstance(values, np.ndarray) and values.ndim == 2 else values @ matrix


def _added(fresh: Any, other: Any) -> Any:
    """An array is changed in place, as fresh memory is slow. A tensor must stay as it is for its gradient."""
    return np.add(fresh, other, out=fresh) if isinstance(fresh, np.ndarray) else fresh + other


def _rectified(values: Any) -> Any:
    return np.maximum(values, 0, out=values) if isinstance(values, np.ndarray) else values.relu()


@cache
def load_weights(path: Path) -> Weights:
    with np.load(path) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def packed(values: Any) -> Any:
    """Halves each axis, and puts the eight voxels of a cell side by side as channels."""
    depth, height, width = (size // 2 for size in values.shape[:3])
    cells = values.reshape(depth, 2, height, 2, width, -1).swapaxes(1, 2).swapaxes(3, 4).swapaxes(2, 3)
    return cells.reshape(depth, height, width, -1)


def unpacked(cells: Any) -> Any:
    depth, height, width = cells.shape[:3]
    values = cells.reshape(depth, height, width, 2, 2, -1).swapaxes(2, 3).swapaxes(3, 4).swapaxes(1, 2)
    return values.reshape(2 * depth, 2 * height, 2 * width, -1)


class DenseLevel:
    """Every cell of a box."""

    packed, unpacked = staticmethod(packed), staticmethod(unpacked)

    def convolved(self, values: Any, matrix: Any) -> Any:
        """Each plane's 3 x 3 windows are gathered once, and serve three planes of the result.

        A product for each row is too small to wake OpenBLAS's threads, which spin while another program is busy.
        """
        depth, height, width, _ = values.shape
        windows = sliding_window_view(np.pad(values, ((0, 0), (1, 1), (1, 1), (0, 0))), (3, 3), (1, 2))
        kernels = matrix.reshape(3, 1, -1, matrix.shape[1])
        result = np.zeros((depth + 2, height, width, matrix.shape[1]), np.float32)
        for plane, window in enumerate(np.moveaxis(windows, 3, -1)):
            result[plane : plane + 3] += window.reshape(height, width, -1) @ kernels[::-1]
        return result[1:-1]
