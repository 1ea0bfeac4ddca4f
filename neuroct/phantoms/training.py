"""Builds the bundled training set from randomised phantoms: python -m neuroct.phantoms.training"""

from collections.abc import Iterable

import numpy as np

from neuroct.aneurysm.contrast import Contrast, background_of
from neuroct.aneurysm.lattice import Lattice
from neuroct.aneurysm.learning import with_projections
from neuroct.aneurysm.sampling import points_from_labels, training_points
from neuroct.aneurysm.training import BUNDLED_FILE, TrainingSet
from neuroct.phantoms.skull_base import skull_base_phantom

SEEDS = range(120)
POINTS_PER_TISSUE = 40
REGION_MM = 12.0
CONTRAST_ERROR = 0.04  # a real scan's lumen level is an estimate


def phantom_points(seed: int) -> TrainingSet:
    phantom, rng = skull_base_phantom(seed), np.random.default_rng(seed)
    lattice, labels = Lattice(phantom.scan), phantom.labels
    contrast = Contrast(background_of(phantom.scan).level, phantom.lumen_hu).scaled(rng.normal(1, CONTRAST_ERROR))
    brightness = contrast.normalise(lattice.region(lattice.box_around(phantom.click_lps, REGION_MM)))
    lumen, bone = (labels.with_voxels(labels.voxels == label) for label in (1, 2))
    points = points_from_labels(brightness, lumen, bone, POINTS_PER_TISSUE, rng)
    return training_points(lattice, contrast, points, f"phantom {seed}")


def write_bundled_set(seeds: Iterable[int] = SEEDS) -> None:
    training = with_projections(sum(map(phantom_points, seeds), TrainingSet()))
    arrays = {"features": training.features.astype(np.float16), "tissues": training.tissues, "scans": training.scans}
    arrays |= {str(space): matrix for space, matrix in training.projections.items()}
    np.savez_compressed(BUNDLED_FILE, allow_pickle=False, **arrays)


if __name__ == "__main__":
    write_bundled_set()
