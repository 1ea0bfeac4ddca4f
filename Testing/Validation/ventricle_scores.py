"""A ventricle segmentation against its true labels."""

import numpy as np

from neuroct.volume import Volume
from Testing.Validation.case import PARTS, PLEXUS, Answer, Truth
from Testing.Validation.simulation.imaging import resampled


def ventricle_scores(labels: Volume, found: Answer) -> dict[str, float]:
    if found.ventricles is None:
        return {"dice": 0.0}
    scores = {"dice": _dice(found.ventricles, labels, _is_ventricle(labels))}
    for label, part in enumerate(PARTS if found.has_parts else (), 1):
        mask = found.ventricles.with_voxels(found.ventricles.voxels == label)
        scores[f"{part}_dice"] = _dice(mask, labels, labels.voxels == label)
    return scores


def stage_scores(truth: Truth, mask: Volume) -> dict[str, float]:
    """Of the mask after one stage. A ragged outline is longer than the true one."""
    true = truth.labels.with_voxels(_is_ventricle(truth.labels))
    mask_ml = np.count_nonzero(mask.voxels) * mask.voxel_mm3 / 1000
    return {
        "dice": _dice(mask, truth.labels, true.voxels),
        "volume_error": mask_ml / truth.values["volume_ml.total"] - 1,
        "outline": _pixel_edges(mask.voxels) / _pixel_edges(true.voxels),
    }


def _is_ventricle(labels: Volume) -> np.ndarray:
    return np.isin(labels.voxels, range(1, PLEXUS))


def _dice(mask: Volume, labels: Volume, true: np.ndarray) -> float:
    """What lies beyond the truth's small grid is wrong, and is counted where it lies."""
    near = resampled(mask, labels, nearest=True) > 0
    count = np.count_nonzero(mask.voxels) * mask.voxel_mm3 / labels.voxel_mm3
    count -= np.count_nonzero(near & (labels.voxels == PLEXUS))
    return 2 * np.count_nonzero(near & true) / max(count + np.count_nonzero(true), 1)


def _pixel_edges(mask: np.ndarray) -> int:
    """The length of the outlines on all slices."""
    return sum(np.count_nonzero(np.diff(mask, axis=axis, prepend=False, append=False)) for axis in (1, 2))
