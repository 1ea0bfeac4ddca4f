"""The scan's soft tissue, which is 0 once the contrast is normalised. The lumen's level is read along the arteries."""

from dataclasses import dataclass

import numpy as np

from neuroct.numerics.statistics import SD_PER_MEDIAN
from neuroct.volume import Volume

AIR_HU, BRAIN_HU, CORTEX_HU = -200.0, 35.0, 950.0
SOFT_TISSUE_HU = (5.0, 90.0)
TISSUE_ABOVE_AIR_HU, AIR_FRACTION = (940.0, 1100.0), 0.08
GAP_HU = (150.0, 850.0)  # above air, and below fat
CLOSE_MASK_RIM = 0.04  # of what the mask leaves
SAMPLES_PER_AXIS = 32


@dataclass(frozen=True)
class Background:
    """The soft tissue around the vessels, in the scan's units. `mask_value` fills what a mask has removed."""

    level: float
    noise: float = 0.0
    is_hounsfield: bool = True
    shows_air: bool = False
    mask_value: float | None = None


def background_of(scan: Volume) -> Background:
    """The commonest value apart from air and padding, from a sparse sample."""
    values, beside = _sparse_pairs(scan)
    lowest = values.min()
    is_windowed = lowest >= 0 and values.max() <= 255 and (scan.voxels.dtype == np.uint8 or values.max() > 200)
    is_padding = (values == lowest) & (np.mean(values == lowest) > 0.05) & (values.max() > lowest)
    level, mask_value = _commonest(values[~is_padding]), None
    rim = values[~is_padding & (beside == lowest)] if is_padding.any() else values[:0]
    is_sharp = len(rim) and np.median(rim) - lowest > 0.5 * (level - lowest)  # no scanner's edge is
    if is_sharp and len(rim) > CLOSE_MASK_RIM * np.sum(~is_padding):
        # Close around the vessels, the darkest of what is left is all that shows of the tissue. In a CT, it is brain.
        level, mask_value = min(level, np.percentile(rim[rim > (level + lowest) / 2], 10)), float(lowest)
        level = BRAIN_HU if lowest <= -1000 and 0 < level < 3 * BRAIN_HU else level
    elif np.mean(is_padding) > 0.7 and not _is_air_for(lowest, values):
        level = lowest  # subtracted or windowed away
    if _is_air_for(level, values):
        level = _commonest(values[values > level + TISSUE_ABOVE_AIR_HU[0] / 2])
    away = np.abs(values + beside - 2 * level)
    nearest = away <= np.quantile(away, np.mean(~is_padding) / 4)
    return Background(
        level=float(level),
        noise=float(SD_PER_MEDIAN * np.median(np.abs(values - beside)[nearest]) / np.sqrt(2)),
        is_hounsfield=bool(SOFT_TISSUE_HU[0] < level < SOFT_TISSUE_HU[1] and not is_windowed),
        shows_air=bool(np.mean(np.abs(values + 1000.0) < 60) > 0.005),
        mask_value=mask_value,
    )


def _commonest(values: np.ndarray) -> float:
    """The mean of the third that lie closest together. A giant sac can be common too, but it is bright."""
    values = np.sort(values)[: max(2, int(0.8 * len(values)))]
    count = len(values) // 3
    start = np.argmin(values[count:] - values[: len(values) - count])
    return float(values[start : start + count + 1].mean())


def _is_air_for(level: float, values: np.ndarray) -> bool:
    """Whatever a CT's offset, its soft tissue lies about 1000 above its air, with little between the two.

    Bone lies as far above brain, but marrow, vessels and its own blurred edges fill that gap.
    """
    heights = values - level
    tissue, between = (np.mean((heights > low) & (heights < high)) for low, high in (TISSUE_ABOVE_AIR_HU, GAP_HU))
    return bool(tissue > max(AIR_FRACTION, 2 * between))


def sparse_indices(shape: tuple[int, ...]) -> list[np.ndarray]:
    """Along each axis. They are counted from both ends, so that a flipped scan gives the same voxels."""
    halves = [np.arange(0, (size + 1) // 2, max(1, size // SAMPLES_PER_AXIS)) for size in shape]
    return [np.union1d(half, size - 1 - half) for half, size in zip(halves, shape, strict=True)]


def _sparse_pairs(scan: Volume) -> tuple[np.ndarray, np.ndarray]:
    """A sparse sample, and for each of its voxels the next one in the row."""
    slices, rows, columns = sparse_indices(scan.shape)
    one, other = (scan.voxels[np.ix_(slices, rows, at)].ravel().astype(float) for at in (columns, abs(columns - 1)))
    return one, other
