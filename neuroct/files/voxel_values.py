"""What every reader checks of a scan's size and values."""

import math
from collections.abc import Iterable

import numpy as np

from neuroct.caution import Caution
from neuroct.files.paths import FileError

MAX_VOXELS = 2_000_000_000
AIR_HU = -1024  # anything lower is padding outside the field of view
GAS_HU = -500  # anything lower is no tissue
SOFT_TISSUE_HU, MIN_SOFT_TISSUE_FRACTION = 100, 0.1  # in a CT, that many voxels lie that near to water
MAX_SMALL_LABEL = 32
MIN_LABEL_RUN = 3  # voxels of one value in a row, on average
SAMPLED_SLICES = 8
SHARED_MAXIMA = (0.25, 0.97)  # of the pixels of neighbouring slabs; those that overlap by half share a third
SLAB_PROJECTION = Caution(
    "slab_projection",
    "The slices look like maximum intensity projections of slabs, in which every size is wrong. Use the thin slices.",
)


def check_size(name: str, shape: Iterable[int]) -> None:
    """Refuse a header's claim before any memory is set aside for it."""
    if (count := math.prod(map(int, shape))) > MAX_VOXELS:
        raise FileError(name, f"declares {count:,} voxels, and the limit is {MAX_VOXELS:,}. Crop the scan first.")


def is_hounsfield(voxels: np.ndarray) -> bool:
    """Whether there is air, and soft tissue near 0."""
    sample = voxels[:: max(len(voxels) // SAMPLED_SLICES, 1), ::4, ::4]
    near_water = (sample > -SOFT_TISSUE_HU) & (sample < SOFT_TISSUE_HU)
    return bool(sample.min() < 0 and near_water.mean() >= MIN_SOFT_TISSUE_FRACTION)


def without_padding(name: str, voxels: np.ndarray) -> np.ndarray:
    """Makes padding air, in place unless the array is read-only. Floating point values come back with 32 bits.

    On another scale than Hounsfield's, tissue may lie below -1024. Then only the lowest value is taken for padding.
    """
    if voxels.dtype.kind == "c":
        raise FileError(name, "holds complex numbers, not a CT scan.")
    if voxels.dtype.kind == "f":
        voxels = voxels.astype(np.float32, copy=False)
        if not np.isfinite([voxels.min(), voxels.max()]).all():
            voxels = _without_nan(name, voxels)
    if (lowest := voxels.min()) >= AIR_HU:
        return voxels
    floor = AIR_HU if is_hounsfield(voxels) else min(one.min(where=one > lowest, initial=AIR_HU) for one in voxels)
    return np.maximum(voxels, floor, out=voxels if voxels.flags.writeable else None)


def _without_nan(name: str, voxels: np.ndarray) -> np.ndarray:
    """Resampling and masking leave NaN around the head. Anywhere else, it stands for tissue that is lost."""
    known = np.isfinite(voxels)
    filled = np.flatnonzero(known.any(axis=(1, 2)))
    if len(filled) == 0 or np.diff(filled).max(initial=1) > 1 or any(map(_has_nan_in_tissue, voxels)):
        raise FileError(name, "has voxels inside the head that are not a number (NaN or infinite). Export it again.")
    lowest = voxels.min(where=known, initial=0)
    return np.where(known, voxels, np.float32(min(lowest, AIR_HU) if lowest < 0 else 0))


def _has_nan_in_tissue(pixels: np.ndarray) -> bool:
    """True for a patch that touches neither the slice's edge nor air."""
    from scipy import ndimage

    pixels = np.pad(pixels, 1, constant_values=AIR_HU)
    unknown = ~np.isfinite(pixels)
    patches, _ = ndimage.label(unknown | (pixels < GAS_HU), np.ones((3, 3)))
    return not np.isin(patches[unknown], patches[~unknown & (pixels < GAS_HU)]).all()


def projection_warnings(voxels: np.ndarray) -> tuple[Caution, ...]:
    """Slabs that overlap share many of their maxima exactly, while noise makes a scan's slices differ like its rows.

    Slices that are merely repeated share all of their pixels, or hardly any.
    """
    rows = np.arange(0, len(voxels) - 1, max(len(voxels) // SAMPLED_SLICES, 1))
    slices, following = voxels[rows, ::4], voxels[rows + 1, ::4]
    is_tissue = slices > max(GAS_HU, slices.min(initial=0))
    counts = np.maximum(is_tissue.sum(axis=(1, 2)), 1)
    across, along = (
        ((slices == other) & is_tissue).sum(axis=(1, 2)) / counts for other in (following, np.roll(slices, 1, 2))
    )
    is_like = (across > np.maximum(SHARED_MAXIMA[0], 2 * along)) & (across < SHARED_MAXIMA[1])
    return (SLAB_PROJECTION,) if 2 * is_like.sum() > len(rows) else ()


def is_label_map(voxels: np.ndarray) -> bool:
    """True for a mask (0 and one other value), for small whole numbers, and for any that form even patches."""
    if voxels[len(voxels) // 2].min() < 0 or voxels.min() != 0:
        return False
    tops = voxels.max(axis=(1, 2))
    if not len(filled := np.flatnonzero(tops)):
        return True
    sample = voxels[filled[:: max(len(filled) // SAMPLED_SLICES, 1)]]
    if np.isin(sample, (0, tops.max())).all():
        return True
    if sample.dtype.kind == "f" and np.any(sample % 1):
        return False
    return bool(tops.max() <= MAX_SMALL_LABEL) or _has_sharp_patches(sample)


def _has_sharp_patches(slices: np.ndarray) -> bool:
    """Labels keep their value for a stretch and then change in one step. A scan is noisy, or blurred at its edges."""
    changes = slices[..., 1:] != slices[..., :-1]
    ramps = changes[..., 1:] & changes[..., :-1]
    count = np.count_nonzero(changes)
    return bool(np.count_nonzero(slices) >= MIN_LABEL_RUN * count / 2 and np.count_nonzero(ramps) < count / 4)
