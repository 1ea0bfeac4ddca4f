"""A head CT without contrast, and places in it for an aneurysm."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from neuroct.phantoms.head import head_phantom
from neuroct.volume import Volume
from Testing.Validation.case import SAC, VESSEL
from Testing.Validation.simulation.aneurysms import Aneurysm
from Testing.Validation.simulation.imaging import moved, read_volume, seeded

SOFT_TISSUE_HU = (-30, 150)
SITE_RADIUS_MM = 25.0
TRIED_PLACES = 400
# From the sac's wall to the nearest bone: slightly into it, as a sac that has remodelled it, or well clear.
GAPS_MM = {"on bone": -0.2, "clear of bone": 3.0}


@dataclass(frozen=True, eq=False)
class Skull:
    """`clearance_mm` is the distance from bone and air, negative within them. `sites_lps` lie by the skull base."""

    scan: Volume
    clearance_mm: Volume
    centre_lps: np.ndarray
    sites_lps: np.ndarray

    def place(self, aneurysm: Aneurysm, group: str) -> Aneurysm:
        """The aneurysm at the best of many random poses: its sac at the group's gap, its vessels out of the bone."""
        labels, rng = aneurysm.truth.labels, seeded(aneurysm.name)
        sac, vessels = (labels.index_to_lps(np.argwhere(labels.voxels == label)) for label in (SAC, VESSEL))
        sac, vessels = (rng.choice(points, 400) - aneurysm.click_lps for points in (sac, vessels))
        weights = np.exp(-np.linalg.norm(vessels, axis=1) / 6)  # the vessels by the sac matter most
        turns = Rotation.random(TRIED_PLACES, rng).as_matrix()
        sites = rng.choice(self.sites_lps, TRIED_PLACES)
        of_sac, of_vessels = (self.clearance_mm.sample(part @ turns.mT + sites[:, None]) for part in (sac, vessels))
        buried = (of_vessels < 0) @ weights / weights.sum()
        best = np.argmin(np.abs(of_sac.min(axis=1) - GAPS_MM[group]) + 10 * buried)
        return posed(aneurysm, turns[best], aneurysm.click_lps, sites[best])


def posed(aneurysm: Aneurysm, turn: np.ndarray, source_lps: np.ndarray, target_lps: np.ndarray) -> Aneurysm:
    labels = moved(aneurysm.truth.labels, turn, source_lps, target_lps)
    click_lps = turn @ (aneurysm.click_lps - source_lps) + target_lps
    return Aneurysm(aneurysm.name, replace(aneurysm.truth, labels=labels), click_lps)


def load_skull(data: Path | None) -> Skull:
    scan = read_volume(data / "real/cranium.nrrd") if data else head_phantom(slice_mm=1.5, pixel_mm=1.5).scan
    soft = ndimage.binary_closing((scan.voxels > SOFT_TISSUE_HU[0]) & (scan.voxels < SOFT_TISSUE_HU[1]))
    soft &= scan.voxels < SOFT_TISSUE_HU[1]
    inward, outward = (ndimage.distance_transform_edt(np.pad(mask, 1), scan.spacing_mm) for mask in (soft, ~soft))
    half_voxel_mm = np.where(soft, 0.5, -0.5) * scan.spacing_mm.mean()
    clearance_mm = ((inward - outward)[1:-1, 1:-1, 1:-1] - half_voxel_mm).astype(np.float32)
    centre_lps = scan.index_to_lps(np.unravel_index(clearance_mm.argmax(), scan.shape))

    # The skull base is the bone nearest to the middle of the brain, below it. The cavity is what that middle can reach.
    pieces, _ = ndimage.label(scan.voxels > 300)
    bone = scan.index_to_lps(np.argwhere(pieces == np.bincount(pieces[pieces > 0]).argmax())) - centre_lps
    below = bone[-bone[:, 2] > np.linalg.norm(bone[:, :2], axis=1)]
    base_lps = centre_lps + below[np.linalg.norm(below, axis=1).argmin()]
    cavities, _ = ndimage.label(clearance_mm > 4)
    cavity = ndimage.binary_dilation(cavities == cavities.flat[clearance_mm.argmax()], iterations=3)
    sites_lps = scan.index_to_lps(np.argwhere(cavity & (clearance_mm > 1)))
    near = np.linalg.norm(sites_lps - base_lps, axis=1) < SITE_RADIUS_MM
    return Skull(scan, scan.with_voxels(clearance_mm), centre_lps, sites_lps[near])
