"""One answer against one case's truth."""

import numpy as np
from scipy import ndimage
from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance

from neuroct.mesh import Mesh
from neuroct.separable import blur
from neuroct.surface import surface_around, voxels_inside
from neuroct.volume import Volume
from Testing.Validation.case import PARTS, PLEXUS, SAC, Answer, Case, Job
from Testing.Validation.simulation.imaging import resampled

AROUND_SAC_MM = 5.0  # the lumen is scored this far beyond the sac
LEAK_MM, LEAK_SHARE = 1.0, 0.05  # a leak: this share of the true lumen's volume, found this far from any vessel
WRONG_DICE = 0.6
WALL_POINTS = 1000

Scores = dict[str, float]


def score(case: Case, found: Answer, is_product: bool) -> Scores:
    """A refusal, or a value that the product should give and does not, is a failure. Its Dice counts as 0."""
    labels, job, scores = case.truth.labels, case.question.job, Scores()
    if job is Job.VENTRICLES:
        scores |= _ventricle_scores(labels, found)
    elif isinstance(case.question.image, Volume):
        scores |= _lumen_scores(labels, found.lumen)
    if job is Job.CLICK and is_product:
        scores["sac_dice"] = dice(voxels_inside(found.sac, labels), labels.voxels == SAC) if found.sac else 0.0
    missing = is_product and job is not Job.VESSELS and any(found.values.get(key) is None for key in case.truth.values)
    scores["failed"] = float(bool(found.refusal or missing))
    if is_product:
        wrong = scores.get("sac_dice", scores.get("dice", scores.get("lumen_dice"))) < WRONG_DICE
        scores["warned"] = float(bool(found.warnings))
        scores["silently_wrong"] = float(wrong and not (found.warnings or found.refusal))
    for key in found.intervals.keys() & case.truth.values.keys():
        scores[f"{key}_covered"] = float(found.intervals[key][0] <= case.truth.values[key] <= found.intervals[key][1])
    return scores


def dice(first: np.ndarray, second: np.ndarray) -> float:
    return 2 * np.count_nonzero(first & second) / max(np.count_nonzero(first) + np.count_nonzero(second), 1)


def _lumen_scores(labels: Volume, lumen: Mesh | None) -> Scores:
    """Within a ball around the sac. Vessels there that do not join the sac may be found or not."""
    sac = labels.index_to_lps(np.argwhere(labels.voxels == SAC))
    centre = sac.mean(axis=0)
    radius_mm = np.linalg.norm(sac - centre, axis=1).max() + AROUND_SAC_MM
    labels = _cube_of(labels, centre, radius_mm + 2 * LEAK_MM)
    from_centre_mm = _distance_map(labels, centre)
    ball, vessels = from_centre_mm < radius_mm, labels.voxels > 0
    pieces, _ = ndimage.label(vessels & ball)
    joined = np.isin(pieces, np.unique(pieces[labels.voxels == SAC])) & vessels & ball
    away_mm, nearest = ndimage.distance_transform_edt(~vessels, labels.spacing_mm, return_indices=True)
    scored = ball & (joined[tuple(nearest)] | (away_mm > LEAK_MM))
    found = voxels_inside(lumen, labels) & scored if lumen else np.zeros_like(scored)
    if not found.any():
        return {"lumen_dice": 0.0}

    wall = surface_around(labels.with_voxels(blur(vessels, labels.spacing_mm, 0.7 * labels.spacing_mm)), 0.5)
    inner = labels.with_voxels((scored & (from_centre_mm < radius_mm - 1)).astype(np.uint8))
    distances = [_distances_mm(inner, one, other) for one, other in ((wall, lumen), (lumen, wall))]
    return {
        "lumen_dice": dice(found, joined),
        "wall_distance_mm": float(np.concatenate(distances).mean()),
        "leaked": float(np.count_nonzero(found & (away_mm > LEAK_MM)) > LEAK_SHARE * np.count_nonzero(joined)),
    }


def _cube_of(labels: Volume, centre_lps: np.ndarray, reach_mm: float) -> Volume:
    """Padded where the labels end, so that a leak into empty space is seen."""
    pad = np.ceil(AROUND_SAC_MM / labels.spacing_mm).astype(int) * 3
    padded = Volume(
        np.pad(labels.voxels, np.c_[pad, pad]), labels.spacing_mm, labels.index_to_lps(-pad), labels.axes_lps
    )
    return padded.crop(padded.box_around(centre_lps, reach_mm))


def _distance_map(grid: Volume, point_lps: np.ndarray) -> np.ndarray:
    axes = zip(np.indices(grid.shape, sparse=True), grid.lps_to_index(point_lps), grid.spacing_mm, strict=True)
    return np.sqrt(sum(((indices - at) * step_mm) ** 2 for indices, at, step_mm in axes))


def _distances_mm(region: Volume, source: Mesh, target: Mesh) -> np.ndarray:
    """From an even sample of the source's points in the region, to the target's triangles."""
    points = source.points_lps[region.contains(source.points_lps)]
    points = points[region.sample(points, order=0) > 0]
    nearby = target.triangles[region.contains(target.points_lps)[target.triangles].any(axis=1)]
    field = vtkImplicitPolyDataDistance()
    field.SetInput(Mesh(target.points_lps, nearby).to_polydata())
    return np.abs([field.EvaluateFunction(point) for point in points[:: len(points) // WALL_POINTS + 1]])


def _ventricle_scores(labels: Volume, found: Answer) -> Scores:
    if found.ventricles is None:
        return {"dice": 0.0}
    truth = np.isin(labels.voxels, range(1, PLEXUS))

    def overlap(mask: Volume, true: np.ndarray) -> float:
        """What lies beyond the truth's small grid is wrong, and is counted where it lies."""
        near = resampled(mask, labels, nearest=True) > 0
        count = np.count_nonzero(mask.voxels) * mask.voxel_mm3 / labels.voxel_mm3
        count -= np.count_nonzero(near & (labels.voxels == PLEXUS))
        return 2 * np.count_nonzero(near & true) / max(count + np.count_nonzero(true), 1)

    scores = {"dice": overlap(found.ventricles, truth)}
    for label, part in enumerate(PARTS if found.has_parts else (), 1):
        scores[f"{part}_dice"] = overlap(
            found.ventricles.with_voxels(found.ventricles.voxels == label), labels.voxels == label
        )
    return scores | {f"after_{stage}_dice": overlap(mask, truth) for stage, mask in found.stages.items()}
