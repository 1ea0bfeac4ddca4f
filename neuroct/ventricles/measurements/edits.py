"""What counts as ventricle once a user has edited the labels."""

import numpy as np

from neuroct.numerics.morphology import dilate, erode, steps_for
from neuroct.ventricles.anatomy.labelling import FAINT, Anatomy
from neuroct.ventricles.measurements.volumes import Contents
from neuroct.ventricles.partial_volume.fraction import csf_fraction
from neuroct.ventricles.partial_volume.region import Region
from neuroct.ventricles.partial_volume.tissues import Tissues
from neuroct.ventricles.parts import BLOOD, Part

WALL_MM = 1.4  # an outline that moves less than this has only been drawn tighter or looser
LEAST_ERASED_MM = 0.9  # half the width of a piece that was rubbed out
RIM_MM = 5.0


def edited_contents(
    region: Region, anatomy: Anatomy, tissues: Tissues, automatic: np.ndarray, edited: np.ndarray
) -> Contents:
    """A piece that is rubbed out goes with its rim. One that is painted brings the CSF that the scan shows in it."""
    grid, drawn = region.fraction, edited > 0
    wall, thin = (steps_for(grid, distance_mm) * (0, 1, 1) for distance_mm in (WALL_MM, LEAST_ERASED_MM))
    rim, thick_wall = steps_for(grid, RIM_MM), steps_for(grid, WALL_MM)

    def with_rim(piece: np.ndarray, rest: np.ndarray) -> np.ndarray:
        """And those voxels around it that are nearer to it than to the rest."""
        if not piece.any():
            return piece
        in_plane = dilate(piece, rim * (0, 1, 1), within=~dilate(rest, wall))
        return dilate(in_plane, rim, within=~dilate(rest, 2 * rim))

    erased = dilate(erode((automatic > 0) & ~drawn, thin), 2 * wall, within=~drawn)
    changed = drawn & (edited != automatic)
    parts = region.territory * ~with_rim(erased, drawn)
    for part in Part:
        repainted = changed & (edited == part.value) & (region.territory != part.value)
        if repainted.any():
            parts[
                np.where(region.territory > 0, with_rim(repainted, drawn & ~repainted), dilate(repainted, thick_wall))
            ] = part
        elif (automatic == part.value).any() and not np.isin(edited, (part.value, BLOOD)).any():
            parts[parts == part.value] = 0
    new_blood = changed & (edited == BLOOD)
    unnamed = new_blood & (parts == 0)
    parts[unnamed] = anatomy.parts_at(grid.index_to_lps(np.argwhere(unnamed)))

    # The network took what was added for brain, so the local means do not hold there.
    added = dilate(changed & ~new_blood & (region.expected < FAINT), thick_wall) & (automatic == 0)
    csf = np.where(added, csf_fraction(region.hu, *tissues.wall).clip(-FAINT, 1 + FAINT), region.fraction.voxels)
    not_blood = with_rim((automatic == BLOOD) & (edited != BLOOD), edited == BLOOD)
    blood = np.where(new_blood, 1, region.blood * ~not_blood)
    csf *= ~with_rim(new_blood, drawn & (edited != BLOOD))
    return Contents(grid.with_voxels(csf), blood, np.where(added | changed, 1, region.expected), parts)
