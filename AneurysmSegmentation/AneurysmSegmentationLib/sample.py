"""The scan behind the Sample Data entry: two round sacs on a branching artery, beside bone."""

from functools import cache
from typing import Any

import numpy as np

from neuroct.phantoms.angiogram import BRAIN_HU, CORTEX_HU, CORTEX_MM, MARROW_HU
from neuroct.phantoms.scanner import Scanner
from neuroct.phantoms.solids import balls, empty_cube, fill
from neuroct.scene.volumes import add_volume, set_window
from neuroct.volume import Volume

SACS_LPS = np.array([(0.0, 0.0, 0.0), (14.0, -0.5, -4.5)])
WIDTHS_MM = np.array([7.0, 4.6])
VEIN_LPS = np.array([0.0, 0.0, 4.6])
BONE_LPS = np.array([0.0, 4.0, -10.0])  # in the cortex, at the top of a ball
_BONE_RADIUS_MM = 10.0
_LUMEN_HU, _VEIN_HU = 350.0, 330.0
ANGIOGRAM_WINDOW_HU = (-100.0, 500.0)


def add_aneurysm_phantom(scene: Any, growth_mm: float = 0.0, *, vein: bool = False) -> Any:
    """`growth_mm` widens the first sac. With `vein`, one as bright as the artery touches its dome."""
    node = add_volume(scene, "AneurysmPhantom", aneurysm_phantom(growth_mm, vein=vein))
    set_window(node, *ANGIOGRAM_WINDOW_HU)
    return node


@cache
def aneurysm_phantom(growth_mm: float = 0.0, *, vein: bool = False) -> Volume:
    grid, along = empty_cube(48, fine_mm=1 / 3), np.arange(-26, 26, 0.25)
    anatomy = grid.with_voxels(np.full(grid.shape, BRAIN_HU, np.float32))
    bone = balls(grid, BONE_LPS - (0, 0, _BONE_RADIUS_MM - CORTEX_MM / 2), _BONE_RADIUS_MM)
    anatomy = fill(fill(anatomy, bone, CORTEX_HU), bone - CORTEX_MM, MARROW_HU)
    if vein:
        anatomy = fill(anatomy, balls(grid, VEIN_LPS + np.outer(along, (0, 1, 0)), 1.1), _VEIN_HU)
    artery = np.column_stack([along, 3 * np.sin(along / 16) ** 2, -4.3 - along**2 / 60])
    branch = np.array([-12, 1.4, -6.7]) + np.outer(along[along > 0], (-0.4, -0.5, 0.7))
    sacs = np.add(SACS_LPS, [(0, 0, 0.35 * growth_mm), (0, 0, 0)])
    solids = (
        balls(grid, artery, 1.8),
        balls(grid, branch, 1.1),
        balls(grid, sacs, np.add(WIDTHS_MM, (growth_mm, 0)) / 2),
    )
    return Scanner().acquire(fill(anatomy, np.maximum.reduce(solids), _LUMEN_HU), np.random.default_rng(0))
