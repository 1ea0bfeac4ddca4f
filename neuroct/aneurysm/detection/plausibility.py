"""What speaks against a suspect, whatever its shape. Each check gives log odds of 0 or less.

The ramps are set and not fitted. The network sees only the wall, and knows nothing of what lies around it.
"""

from collections.abc import Sequence

import numpy as np

from neuroct.aneurysm.detection.suspects import Suspect
from neuroct.aneurysm.sac import Aneurysm
from neuroct.aneurysm.sac.model import MODEL
from neuroct.aneurysm.sac.recognition import sac_probability
from neuroct.aneurysm.sac.surface_graph import SurfaceGraph
from neuroct.aneurysm.tree import Branch
from neuroct.aneurysm.tree.atlas import Artery
from neuroct.numerics.vectors import lengths
from neuroct.volume import Volume

BEYOND_WALL_MM, DARK = 1.3, 0.55  # of the value inside the suspect
FREE_WALL = (0.2, 0.7), (-7.0, 0.0)
BRIGHTNESS = (0.5, 0.75), (-4.0, 0.0)
SAC_PROBABILITY = (0.05, 0.5), (-2.0, 0.0)
BEYOND_TRUNKS_MM = (28.0, 40.0), (0.0, -2.0)
BELOW_BASILAR_MM = (20.0, 30.0), (0.0, -4.0)
UNJOINED = -2.0  # no more, since a stenosis or a faint stretch can cut off a true artery
TRUNKS = Artery.CAROTID, Artery.VERTEBRAL, Artery.BASILAR
LANDMARKS = {f"left {Artery.CAROTID}", f"right {Artery.CAROTID}", Artery.BASILAR}


def contrast_log_odds(suspect: Suspect, scan: Volume, lumen_hu: float) -> float:
    """A sac is as bright as the arteries and lies mostly in dark tissue. A vein is dimmer, and marrow lies in bone."""
    wall, nodes = suspect.tree.wall, suspect.nodes
    inside_hu = suspect.weights @ scan.sample(suspect.spheres_lps)
    beyond_hu = scan.sample(wall.points_lps[nodes] + BEYOND_WALL_MM * wall.smooth_normals[nodes])
    free_fraction = suspect.weights @ (beyond_hu < DARK * inside_hu)
    return float(np.interp(free_fraction, *FREE_WALL) + np.interp(inside_hu / lumen_hu, *BRIGHTNESS))


def neck_log_odds(aneurysm: Aneurysm) -> float:
    """The search for the neck has its own opinion of whether this is a sac. A fusiform dilation needs no neck."""
    if aneurysm.search is None or (aneurysm.sac and not aneurysm.neck):
        return 0.0
    return float(np.interp(sac_probability(aneurysm.search.cut, MODEL), *SAC_PROBABILITY))


def place_log_odds(suspect: Suspect, named: Sequence[Branch]) -> float:
    """Sacs are rare on distal arteries, which bend sharply, and in the patient's neck, among its veins."""
    if not _has_landmarks(named):
        return 0.0
    trunks = [branch for branch in named if branch.artery.endswith(TRUNKS)]
    beyond_mm = min(lengths(branch.points_lps - suspect.centre_lps).min() for branch in trunks)
    basilar_mm = min(branch.points_lps[:, 2].min() for branch in trunks if branch.artery == Artery.BASILAR)
    below_mm = basilar_mm - suspect.centre_lps[2]
    return float(np.interp(beyond_mm, *BEYOND_TRUNKS_MM) + np.interp(below_mm, *BELOW_BASILAR_MM))


def joining_log_odds(wall: SurfaceGraph, named: Sequence[Branch]) -> np.ndarray:
    """For each node. What joins no artery of the brain is mostly bone, or a branch of the external carotid."""
    if not _has_landmarks(named):
        return np.zeros(len(wall))
    middles_lps = [branch.points_lps[len(branch.points_lps) // 2] for branch in named if branch.artery]
    pieces = wall.pieces_of(np.ones(len(wall), bool))
    joined = [pieces[lengths(wall.points_lps - middle_lps).argmin()] for middle_lps in middles_lps]
    return np.where(np.isin(pieces, joined), 0.0, UNJOINED)


def _has_landmarks(named: Sequence[Branch]) -> bool:
    """Without the basilar and both carotid arteries, the place is not known well enough to count."""
    return {branch.artery for branch in named} >= LANDMARKS
