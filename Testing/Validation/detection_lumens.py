"""Lumens of whole arterial trees as a CTA might show them, with more small sacs than the trees have."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from neuroct.mesh import Mesh
from neuroct.numerics.filters import blur
from neuroct.numerics.morphology import dilate
from neuroct.numerics.regrid import coarsened
from neuroct.numerics.surfaces import surface_around
from neuroct.numerics.triangles import point_normals
from neuroct.numerics.vectors import lengths, unit
from neuroct.phantoms.scanner import Scanner
from neuroct.volume import Volume
from Testing.Validation.case import SAC, VESSEL

COPIES, COPY_SIZES_MM, APART_MM, TRIES = 5, (3.0, 7.0), 15.0, 300
SITE_SIGMA_MM, SITE_LEVEL, SITE_DEPTH_MM = 0.4, 0.45, 0.4  # twigs stay under that level after that blur
SITE_REACH_MM = 25.0  # sites thin out with their distance from the thick arteries' middle
MOST_BURIED = 0.2
VOXEL_MM, IN_PLANE_FWHM_MM, SLICE_FWHM_MM, NOISE_HU = 0.45, (0.7, 1.1), (0.8, 1.6), (8, 25)
LUMEN_HU, WALL_LEVELS = 300, (0.36, 0.48)


@dataclass(frozen=True)
class Sac:
    centre_lps: np.ndarray
    size_mm: float
    is_copy: bool = False

    def is_found_by(self, point_lps: np.ndarray) -> bool:
        return bool(lengths(point_lps - self.centre_lps) < self.size_mm / 2 + 1.5)


def simulated_lumen(labels: Volume, sacs: list[Sac], rng: np.random.Generator) -> tuple[Mesh, list[Sac]]:
    """A threshold of a blurred and noisy image, so that thin arteries break off and neighbours merge."""
    anatomy = labels.with_voxels(labels.voxels > 0)
    sacs = _with_copies(anatomy, labels, sacs, rng)
    in_plane_mm = rng.uniform(*IN_PLANE_FWHM_MM)
    scanner = Scanner((VOXEL_MM,) * 3, (rng.uniform(*SLICE_FWHM_MM), in_plane_mm, in_plane_mm))
    image = scanner.image(anatomy)
    near = dilate(image.voxels > 0.2, 1)
    noise = np.zeros(image.shape, np.float32)
    noise[near] = rng.standard_normal(np.count_nonzero(near))
    noise = blur(noise, np.ones(3), np.array(scanner.noise_grain_voxels))
    noise *= rng.uniform(*NOISE_HU) / LUMEN_HU / noise[near].std()
    return surface_around(image.with_voxels(image.voxels + noise), rng.uniform(*WALL_LEVELS)), sacs


def _with_copies(anatomy: Volume, labels: Volume, sacs: list[Sac], rng: np.random.Generator) -> list[Sac]:
    """Paints scaled copies of the tree's first sac onto its arteries."""
    own = labels.crop(labels.box_around(sacs[0].centre_lps, sacs[0].size_mm + 2))
    dome = own.with_voxels(own.voxels >= SAC)
    neck_lps = own.index_to_lps(np.argwhere(dome.voxels & dilate(own.voxels == VESSEL, 1))).mean(axis=0)
    dome_lps = own.index_to_lps(np.argwhere(dome.voxels)) - neck_lps
    coarse = coarsened(anatomy, np.full(3, 2))
    coarse = coarse.with_voxels(blur(coarse.voxels, coarse.spacing_mm, SITE_SIGMA_MM))
    wall, middle_lps = (
        surface_around(coarse, SITE_LEVEL),
        coarse.index_to_lps(np.argwhere(coarse.voxels > 0.95).mean(0)),
    )
    chances = np.exp(-0.5 * (lengths(wall.points_lps - middle_lps) / SITE_REACH_MM) ** 2)
    normals, wanted, sacs = point_normals(wall), len(sacs) + COPIES, list(sacs)
    for site in rng.choice(len(normals), TRIES, p=chances / chances.sum()):
        size_mm, site_lps = rng.uniform(*COPY_SIZES_MM), wall.points_lps[site] - SITE_DEPTH_MM * normals[site]
        if len(sacs) == wanted or min(lengths(sac.centre_lps - site_lps) for sac in sacs) < APART_MM:
            continue
        turn = Rotation.align_vectors(normals[site], unit(dome_lps.mean(axis=0)))[0].as_matrix().T
        move = turn * size_mm / sacs[0].size_mm
        copy_lps = site_lps + dome_lps @ move
        if not anatomy.contains(copy_lps).all() or anatomy.sample(copy_lps, order=0).mean() > MOST_BURIED:
            continue
        part = anatomy.crop(anatomy.box_around(copy_lps, 1))
        offsets = part.index_to_lps(np.moveaxis(np.indices(part.shape), 0, -1)) - site_lps
        part.voxels[dome.sample(neck_lps + offsets @ np.linalg.inv(move)) > 0.5] = True
        sacs.append(Sac(copy_lps.mean(axis=0), size_mm, is_copy=True))
    return sacs
