"""Training points from a scan: where the user put them, or drawn from a label map."""

from collections.abc import Mapping

import numpy as np

from neuroct.aneurysm.artery_search import find_arteries
from neuroct.aneurysm.classifiers import trained_classifier
from neuroct.aneurysm.click import starts_near
from neuroct.aneurysm.contrast import Contrast, background_of
from neuroct.aneurysm.features import features_at
from neuroct.aneurysm.guidance import Guidance
from neuroct.aneurysm.lattice import Lattice
from neuroct.aneurysm.parameters import AneurysmParameters
from neuroct.aneurysm.posteriors import CANDIDATE_RANGE, TissueModel
from neuroct.aneurysm.tissue import Tissue
from neuroct.aneurysm.training import TrainingSet
from neuroct.errors import InputError
from neuroct.progress import silent
from neuroct.separable import blur
from neuroct.volume import Volume

CONTEXT_MM = 7.0  # the features of a voxel depend on this much around it
CELL_MM = 32.0  # points in one cell share one region
MOST_CONTRAST_SAMPLES = 12
HALO_SIGMA_MM = 0.4
BRIGHT_BACKGROUND_SHARE = 0.3


def user_points(
    lattice: Lattice, guidance: Guidance, name: str, clicks_lps: np.ndarray, lumen_hu: float | None = None
) -> TrainingSet:
    """The user's points, with the contrast read at the clicks or the vessel points, or else from the whole scan."""
    hints_lps = np.vstack([clicks_lps, guidance.points_lps(Tissue.VESSEL)[:MOST_CONTRAST_SAMPLES]])
    starts = [start for hint in hints_lps[lattice.scan.contains(hints_lps)] for start in starts_near(lattice, hint)[:1]]
    if lumen_hu is not None:
        contrast = Contrast(background_of(lattice.scan).level, lumen_hu)
    elif starts:
        contrast = max(starts, key=lambda start: start.radius_mm).contrast  # blur dims the thin ones
    else:
        bundled, parameters = Guidance(), AneurysmParameters()
        model = TissueModel(trained_classifier(bundled.training, parameters), parameters, bundled)
        contrast = find_arteries(lattice, model, silent).contrast
    everywhere_lps = guidance.points_lps(*Tissue)
    for point_lps in everywhere_lps[~lattice.scan.contains(everywhere_lps)]:
        place = ", ".join(f"{value:.1f}" for value in point_lps)
        raise InputError(f"The training point at LPS {place} is outside the scan. Move or delete it.")
    by_tissue, sets = {tissue: guidance.points_lps(tissue) for tissue in Tissue}, []
    for cell in np.unique(everywhere_lps // CELL_MM, axis=0):
        points = {tissue: rows[(rows // CELL_MM == cell).all(axis=1)] for tissue, rows in by_tissue.items()}
        box = lattice.box_around(np.concatenate(list(points.values())), CONTEXT_MM)
        sets.append(training_points(contrast.normalise(lattice.region(box)), points, name))
    return TrainingSet.joined(sets)


def training_points(brightness: Volume, points: Mapping[Tissue, np.ndarray], name: str) -> TrainingSet:
    """The features at points that lie in one region."""
    tissues = np.repeat(list(points), [len(rows) for rows in points.values()])
    indices = np.rint(brightness.lps_to_index(np.concatenate(list(points.values())))).astype(int)
    features = features_at(brightness, np.ravel_multi_index(tuple(indices.T), brightness.shape, mode="clip"))
    return TrainingSet(features, tissues, np.full(len(tissues), name))


def points_from_labels(
    brightness: Volume, lumen: Volume, bone: Volume, per_tissue: int, rng: np.random.Generator
) -> dict[Tissue, np.ndarray]:
    """Points of each tissue, mostly among the voxels that the classifier is asked about.

    A voxel belongs to the tissue that makes it bright, so a vessel's halo is vessel.
    """
    values = brightness.voxels.ravel()
    voxels = np.flatnonzero((values > 0.15) & (values < CANDIDATE_RANGE[1]))
    points_lps = brightness.index_to_lps(np.transpose(np.unravel_index(voxels, brightness.shape)))

    def blurred(mask: Volume, sigma_mm: float) -> np.ndarray:
        smooth = mask.with_voxels(blur(mask.voxels, mask.spacing_mm, sigma_mm))
        return smooth.sample(points_lps) * mask.contains(points_lps)

    bright = values[voxels] > CANDIDATE_RANGE[0]
    is_vessel = blurred(lumen, HALO_SIGMA_MM) > 0.5 * np.minimum(values[voxels], 1)
    is_bone = ~is_vessel & (blurred(bone, 2 * HALO_SIGMA_MM) > 0.02)
    is_background = ~is_vessel & ~is_bone & (blurred(lumen, 2 * HALO_SIGMA_MM) < 0.1)

    def draw(mask: np.ndarray, count: float) -> np.ndarray:
        return rng.permutation(points_lps[mask])[: round(count)]

    veins = draw(is_background & bright, BRIGHT_BACKGROUND_SHARE * per_tissue)
    return {
        Tissue.VESSEL: draw(is_vessel & bright, per_tissue),
        Tissue.BACKGROUND: np.concatenate([veins, draw(is_background & ~bright, per_tissue - len(veins))]),
        Tissue.BONE: draw(is_bone & bright, per_tissue),
    }
