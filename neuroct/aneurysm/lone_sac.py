"""A mask or mesh of the sac alone: it has a volume and a size, but no artery to find a neck on."""

import numpy as np
from scipy.spatial import ConvexHull

from neuroct.aneurysm.sac import Aneurysm
from neuroct.aneurysm.sac.measuring import SACCULAR_KEYS
from neuroct.aneurysm.sac.morphometry import longest_chord, volume_mm3
from neuroct.caution import Caution
from neuroct.mesh import Mesh
from neuroct.numerics.triangles import area_vectors
from neuroct.numerics.vectors import lengths

LONGEST = 1.9  # times the diameter of a ball of the same volume. A piece of artery is longer
LEAST_SOLIDITY = 0.8  # of its convex hull. A sac with stumps of artery fills less
LARGEST_MM, FARTHEST_CLICK_MM = 60.0, 2.0
NO_ARTERY = "The lumen holds the sac alone, with no artery, so it has no neck."
LONE_SAC = Caution("lone_sac", f"{NO_ARTERY} Only its volume and maximum size are given.")


def lone_sac(lumen: Mesh, click_lps: np.ndarray) -> Aneurysm | None:
    """The whole lumen as the sac, if it is one closed and compact body at the click."""
    if not len(lumen.triangles) or np.ptp(lumen.points_lps, axis=0).max() > LARGEST_MM or not _is_closed(lumen):
        return None
    volume, size = abs(volume_mm3(lumen)), longest_chord(lumen.points_lps)
    if not 1 < size.length_mm < LONGEST * np.cbrt(6 * volume / np.pi):
        return None
    hull = ConvexHull(lumen.points_lps)
    if volume < LEAST_SOLIDITY * hull.volume or (hull.equations @ np.r_[click_lps, 1]).max() > FARTHEST_CLICK_MM:
        return None
    values = dict.fromkeys(SACCULAR_KEYS) | {"volume_mm3": volume, "max_size_mm": size.length_mm}
    reasons = {key: NO_ARTERY for key, value in values.items() if value is None}
    centre_lps = lumen.points_lps.mean(axis=0)
    return Aneurysm(centre_lps, lumen, None, values, {"max_size_mm": size}, reasons=reasons, warnings=(LONE_SAC,))


def _is_closed(mesh: Mesh) -> bool:
    """The area vectors of a closed surface cancel."""
    areas = area_vectors(mesh)
    return bool(lengths(areas.sum(axis=0)) < 1e-3 * lengths(areas).sum())
