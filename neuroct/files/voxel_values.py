"""What every reader checks of a scan's size and values."""

import math
from collections.abc import Iterable

import numpy as np

from neuroct.errors import InputError

MAX_VOXELS = 2_000_000_000
AIR_HU = -1024  # anything lower is padding outside the field of view
MAX_LABEL = 32


def check_size(name: str, shape: Iterable[int]) -> None:
    """Refuse a header's claim before any memory is set aside for it."""
    if (count := math.prod(map(int, shape))) > MAX_VOXELS:
        raise InputError(f"{name} declares {count:,} voxels, and the limit is {MAX_VOXELS:,}. Crop the scan first.")


def without_padding(name: str, voxels: np.ndarray) -> np.ndarray:
    """Makes padding air, in place unless the array is read-only. Floating point values come back with 32 bits."""
    if voxels.dtype.kind == "c":
        raise InputError(f"{name} holds complex numbers, not a CT scan.")
    if voxels.dtype.kind == "f":
        if not np.isfinite([voxels.min(), voxels.max()]).all():
            raise InputError(f"{name} holds voxels that are not a number (NaN or infinite). Export the scan again.")
        voxels = voxels.astype(np.float32, copy=False)
    if voxels.min() >= AIR_HU:
        return voxels
    return np.maximum(voxels, AIR_HU, out=voxels if voxels.flags.writeable else None)


def is_label_map(voxels: np.ndarray) -> bool:
    """True for a mask (0 and one other value) and for a few numbered labels."""
    middle = voxels[len(voxels) // 2]
    if middle.min() < 0 or len(np.unique(middle)) > MAX_LABEL + 1 or voxels.min() != 0:
        return False
    top = voxels.max()
    if top <= MAX_LABEL and (voxels.dtype.kind != "f" or not np.any(voxels % 1)):
        return True
    return np.count_nonzero(voxels == top) == np.count_nonzero(voxels)
