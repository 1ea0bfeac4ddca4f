"""One answer against one case's truth."""

import numpy as np

from neuroct.surface import voxels_inside
from neuroct.volume import Volume
from Testing.Validation.case import PARTS, PLEXUS, SAC, Answer, Case, Job
from Testing.Validation.lumen_scores import dice, lumen_scores
from Testing.Validation.simulation.imaging import resampled

WRONG_DICE = 0.6

Scores = dict[str, float]


def score(case: Case, found: Answer, is_product: bool) -> Scores:
    """A refusal, or a value that the product should give and does not, is a failure. Its Dice counts as 0."""
    labels, job, scores = case.truth.labels, case.question.job, Scores()
    if job is Job.VENTRICLES:
        scores |= _ventricle_scores(labels, found)
    elif isinstance(case.question.image, Volume):
        scores |= lumen_scores(labels, found.lumen)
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
