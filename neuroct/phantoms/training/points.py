"""Fits what judges single points: the bundled training set with its reductions, and the tracing's two networks."""

from dataclasses import replace

import numpy as np

from neuroct.aneurysm.arteries.cross_sections import REACH, STEP_MM, describe, medial_voxels
from neuroct.aneurysm.lumen.isotropic_grid import IsotropicGrid
from neuroct.aneurysm.lumen.normalisation import Background
from neuroct.aneurysm.parameters import FeatureSpace
from neuroct.aneurysm.training.fitting import fit_classifier, fit_reduction, fit_regressor
from neuroct.aneurysm.training.labelled_voxels import draw_labelled
from neuroct.aneurysm.training.training_set import BUNDLED_FILE, TrainingSet
from neuroct.phantoms.skull_base import SkullBase, any_scanner, skull_base
from neuroct.phantoms.solids import balls, fill, share_inside, smooth_noise
from neuroct.volume import Volume

SEEDS, GIANT_EVERY = range(700), 16
POINTS_PER_TISSUE, KEPT_POINTS = 300, 6000
LEVEL_ERROR = 0.06  # a real scan's lumen level is an estimate
HEIGHTS_HU = (40.0, 1100.0)
WALL_MM, DEEPEST_MM = -0.2, 5.0  # beyond that depth, the wall is out of a cross-section's sight


class ScannedPhantom:
    def __init__(self, seed: int) -> None:
        self.name, self.rng = f"phantom {seed}", np.random.default_rng(seed)
        self.anatomy, self.scanner = skull_base(self.rng), any_scanner(self.rng)
        if seed % GIANT_EVERY == 0:
            self.anatomy = _with_giant_sac(self.anatomy, self.rng)
        self.scan = self.scanner.acquire(self.anatomy.hu, self.rng)
        self.level = self.anatomy.lumen_hu - self.anatomy.tissue_hu

    def tissue_points(self) -> TrainingSet:
        anatomy, heights = self.anatomy, self._heights()
        image = heights.with_voxels(heights.voxels / np.float32(self.level * self.rng.normal(1, LEVEL_ERROR)))
        fraction = self.scanner.image(anatomy.hu.with_voxels(share_inside(anatomy.tree.lumen, anatomy.hu)))
        bone = anatomy.hu.with_voxels(anatomy.bone)
        return draw_labelled(image, fraction, bone, POINTS_PER_TISSUE, self.rng, self.name)

    def medial_points(self) -> np.ndarray:
        """Rows of a cross-section's features, then the log of its brightness over the lumen's, and its depth."""
        region = self._heights(STEP_MM)
        heights = np.pad(region.voxels, REACH, mode="edge")
        voxels = medial_voxels(heights, *HEIGHTS_HU)
        points_lps = region.index_to_lps(np.transpose(np.unravel_index(voxels, heights.shape)) - REACH)
        depths_mm = self.anatomy.hu.with_voxels(self.anatomy.tree.lumen).sample(points_lps)
        brightness = heights.take(voxels) / self.level
        # The inside of wide sacs would crowd out the arteries, and what is far from the lumen's level is easy.
        in_lumen, outside = 0.8 * (1.2 / depths_mm.clip(1.2)) ** 2, np.where(abs(brightness - 0.95) < 0.4, 0.2, 0.08)
        kept = self.rng.random(len(voxels)) < np.where(depths_mm > WALL_MM, in_lumen, outside)
        features = describe(heights, voxels[kept])[0].T
        return np.c_[features, np.log(brightness[kept]), depths_mm[kept]].astype(np.float32)

    def _heights(self, step_mm: float | None = None) -> Volume:
        grid = IsotropicGrid(self.scan, Background(self.anatomy.tissue_hu), step_mm)
        return grid.region(grid.box_around(self.scan.ends_lps, 0))


def _with_giant_sac(anatomy: SkullBase, rng: np.random.Generator) -> SkullBase:
    """From its middle, no wall is in sight."""
    sac_mm = balls(anatomy.hu, rng.uniform(-4, 4, 3), rng.uniform(8, 15))
    hu = fill(anatomy.hu, sac_mm, anatomy.lumen_hu * (1 + rng.uniform(0, 0.05) * smooth_noise(anatomy.hu, 12, rng)))
    tree = replace(anatomy.tree, lumen=np.maximum(anatomy.tree.lumen, sac_mm))
    return replace(anatomy, hu=hu, tree=tree, bone=anatomy.bone & (sac_mm < 0))


def main() -> None:
    rows = [(phantom.tissue_points(), phantom.medial_points()) for phantom in map(ScannedPhantom, SEEDS)]
    of_tissues, medial = zip(*rows, strict=True)
    _write_tissue_models(TrainingSet.joined(of_tissues))
    _write_artery_models(np.concatenate(medial))


def _write_tissue_models(points: TrainingSet) -> None:
    """The reductions learn from all the points; the training set keeps a sample, so that neighbours are found fast."""
    for space in (FeatureSpace.PCA, FeatureSpace.LDA, FeatureSpace.NETWORK):
        fit_reduction(space, points.features, points.tissues).save(space)
    kept = points.where(np.sort(np.random.default_rng(0).permutation(len(points))[:KEPT_POINTS]))
    np.savez_compressed(BUNDLED_FILE, features=kept.features.astype(np.float16), tissues=kept.tissues, scans=kept.scans)


def _write_artery_models(rows: np.ndarray) -> None:
    features, log_brightness, depths_mm = rows[:, :-2], rows[:, -2], rows[:, -1]
    inside, error = depths_mm > WALL_MM, np.random.default_rng(0).normal(0, LEVEL_ERROR, len(rows))
    fit_classifier(np.c_[features, (log_brightness + error).astype(np.float32)], inside).save("artery")
    fit_regressor(features[inside], np.c_[depths_mm.clip(max=DEEPEST_MM), log_brightness][inside]).save("calibre")
