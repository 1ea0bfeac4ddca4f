"""A new head from a template: deformed, and with ventricles and fissures of another size.

The ranges here and in `disease` and `imaging` are meant to be wider than those of real heads.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from neuroct.numerics.filters import apply_each, spline_matrix
from neuroct.numerics.regrid import interpolated
from neuroct.ventricles.anatomy.atlas import Atlas
from neuroct.ventricles.training import template
from neuroct.ventricles.training.template import PART_OF_CHAMBER, STEPS_PER_MM, Template, Tissue
from neuroct.volume import Volume

GRID = Volume(np.zeros((120, 144, 120), bool), np.ones(3), np.array([-59.5, -61.5, -59.5]))  # as large as the network's
COARSE = Volume(np.zeros((31, 37, 31), bool), np.full(3, 4.0), np.array([-60.0, -62.0, -60.0]))
Z, Y, X = np.meshgrid(
    *(
        np.arange(size, dtype=np.float32) + np.float32(at)
        for size, at in zip(GRID.shape, GRID.origin_lps[::-1], strict=True)
    ),
    indexing="ij",
    sparse=True,
)


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Arrays on `GRID`. `part` is the nearest ventricle, from 0, and `depth_mm` is below the skull."""

    tissue: np.ndarray
    part: np.ndarray
    from_ventricle_mm: np.ndarray
    from_midline_mm: np.ndarray
    depth_mm: np.ndarray


def random_field(rng: np.random.Generator, grain_mm: ArrayLike, grid: Volume = GRID) -> np.ndarray:
    """Smooth noise whose standard deviation is about 1."""
    steps = grid.spacing_mm / grain_mm
    knots = rng.standard_normal(np.ceil(steps * grid.shape).astype(int) + 2, np.float32)
    places = (rng.random() + step * np.arange(size) for step, size in zip(steps, grid.shape, strict=True))
    return apply_each(list(map(spline_matrix, knots.shape, places)), knots)


def draw_anatomy(source: Template, atlas: Atlas, rng: np.random.Generator) -> Anatomy:
    places = COARSE.index_to_lps(np.moveaxis(np.indices(COARSE.shape), 0, -1))
    depth_mm = -atlas.beyond_skull_mm.sample(places)
    places = _deformed(places, depth_mm, source, rng)
    indices, flat = template.GRID.lps_to_index(places).astype(np.float32), np.zeros(GRID.shape, np.int32)
    for axis, size in enumerate(template.GRID.shape):
        along = interpolated(COARSE.with_voxels(indices[..., axis]), GRID)
        flat = flat * size + (along + 0.5).clip(0, size - 1).astype(np.int32)
    tissue, chamber, *steps = np.moveaxis(source.maps.reshape(-1, 5).take(flat, axis=0), -1, 0).copy()
    from_ventricle_mm, from_border_mm, from_csf_mm = (step * np.float32(1 / STEPS_PER_MM) for step in steps)
    depth_mm = interpolated(COARSE.with_voxels(depth_mm), GRID)

    from_ventricle_mm -= _widening_mm(rng).take(chamber) * (1 + 0.2 * random_field(rng, 18))
    cerebrum = (tissue >= Tissue.CORTEX.value) & (tissue <= Tissue.SMALL_VESSEL_DISEASE.value)
    midline = (chamber == 2) | (chamber == 3)
    yields = (cerebrum | (midline & (tissue == Tissue.HINDBRAIN.value))) & (from_csf_mm > rng.uniform(1, 2.6))
    yields |= (from_ventricle_mm < -5) & (Z > 8) & (tissue != Tissue.PLEXUS.value)  # huge ventricles push sulci away
    yields &= (from_border_mm > rng.choice([-1, 0.5, 0.5, 1.2]) * (Z > 0)) & (depth_mm > 5)
    tissue[yields & (from_ventricle_mm <= 0.5)] = Tissue.VENTRICLE
    if rng.random() < 0.3:  # atrophy
        wider = from_csf_mm < rng.uniform(0.5, 2) * (1 + 0.6 * random_field(rng, 25))
        tissue[wider & (from_ventricle_mm > 2.5) & (tissue != Tissue.BONE.value)] = Tissue.OTHER_CSF
    across_mm = np.abs(along + np.float32(template.GRID.origin_lps[0]))
    return Anatomy(tissue, PART_OF_CHAMBER[chamber], from_ventricle_mm, across_mm, depth_mm)


def _deformed(places: np.ndarray, depth_mm: np.ndarray, source: Template, rng: np.random.Generator) -> np.ndarray:
    """Where in the template each place comes from."""

    def field(grain_mm: float) -> np.ndarray:
        return np.stack([random_field(rng, grain_mm, COARSE) for _ in range(3)], axis=-1)

    shift_mm = field(35) * rng.uniform(0.5, 3.5)
    shift_mm = shift_mm + shift_mm[:, :, ::-1] * (-1, 1, 1)  # heads differ more than their two sides do
    shift_mm += field(35) * rng.uniform(0, 2) + field(14) * rng.uniform(0, 1.2)
    if rng.random() < 0.3:  # a mass pushes the midline aside
        centre, side = rng.normal((0, 0, 12), (8, 18, 10)), rng.choice((-1, 1))
        reach = np.exp(-(((places - centre) / rng.uniform(32, 60, 3)) ** 2).sum(axis=-1))
        shift_mm += reach[..., None] * rng.normal((side, 0, 0), 0.25) * rng.uniform(3, 15)
    places = places + shift_mm * np.clip(depth_mm / 25, 0.2, 1)[..., None]
    turn = Rotation.from_rotvec(rng.normal(0, (4, 2.5, 2.5)), degrees=True).as_matrix()
    places = places @ turn * rng.normal(1, 0.04, 3) + rng.normal(0, (1, 2, 2))
    swelling_mm = rng.triangular(-2.2, 0, 2.2)  # or, if negative, compression
    for _ in range(2):
        places = places - swelling_mm * np.stack([along.sample(places) for along in source.outwards[::-1]], axis=-1)
    return places


def _widening_mm(rng: np.random.Generator) -> np.ndarray:
    """How far the wall of each chamber moves out."""
    lateral = rng.choice([0, rng.uniform(0.5, 3), rng.uniform(3, 8), rng.uniform(8, 22)], p=[0.5, 0.25, 0.2, 0.05])
    sides = lateral * rng.permutation([1, rng.uniform(0.2, 1) if rng.random() < 0.25 else 1])
    midline = min(lateral, 8) * rng.uniform(0, 0.55, 2) * (rng.random(2) < 0.6)
    horns = sides.clip(max=12) * rng.uniform(0.2, 1.1) + (rng.random() < 0.25) * rng.uniform(0.5, 3.5, 2)
    return np.r_[sides, midline, horns].astype(np.float32)
