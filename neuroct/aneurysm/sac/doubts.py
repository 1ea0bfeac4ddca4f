"""Whether a cut is a sac at all, and reasons to doubt its neck."""

import numpy as np

from neuroct.aneurysm.sac.neck import Cut
from neuroct.aneurysm.sac.shape import Neck

# Heights above the arteries, in seed radii. Bends and forks of normal arteries reach about 0.5, and sacs over 1.
LOWEST_BULGE, LOWEST_CLEAR_SAC = 0.45, 0.9
LEAST_CLEAR_AREA_RADII = 3 * np.pi  # most of a ball is a sac, even with vessels close on every side
LEAST_SHARE_OF_VIEW = 0.25  # from a point in the neck itself, the dome fills half
MOST_VOLUME_CHANGE = 0.45
MOST_WARP = 0.15  # the neck's RMS distance from its plane, over its length
FARTHEST_FROM_ARTERY_RADII = 0.7

FAINT = "No sac stands out clearly from the artery: what was measured may be a bend or a fork. Check it in 3D."
UNCERTAIN = "The neck is uncertain: other plausible cuts give a very different sac. Check it, and move it if need be."
WARPED = "The neck is far from flat, so the depth and width are uncertain. Check it, and move it if need be."
ADRIFT = "The neck could not be traced to an artery that runs past it. Check it, and move it if need be."


def is_a_sac(cut: Cut, click_lps: np.ndarray) -> bool:
    """Whether the cut bulges out of the arteries, and holds the click."""
    share_of_view = cut.site.net.solid_angles(click_lps)[cut.in_sac].sum() / (4 * np.pi)
    return bool(share_of_view >= LEAST_SHARE_OF_VIEW and _height_in_radii(cut) >= LOWEST_BULGE)


def neck_warnings(cut: Cut, neck: Neck, volume_change: float) -> tuple[str, ...]:
    """The gravest doubt, if there is one. `volume_change` is the largest share by which a rival cut differs."""
    border = cut.site.net.border_of(cut.in_sac)
    area_mm2 = cut.site.net.areas_mm2[cut.in_sac].sum()
    offsets = neck.curve_lps - neck.centre_lps
    warp = np.std(offsets @ neck.normal_lps) / (2 * np.linalg.norm(offsets, axis=1).max())
    doubts = {
        FAINT: _height_in_radii(cut) < LOWEST_CLEAR_SAC
        and area_mm2 < LEAST_CLEAR_AREA_RADII * cut.site.seed.radius_mm**2,
        ADRIFT: np.median(cut.from_arteries_mm[border]) > FARTHEST_FROM_ARTERY_RADII * cut.radius_mm,
        UNCERTAIN: volume_change > MOST_VOLUME_CHANGE,
        WARPED: warp > MOST_WARP,
    }
    return tuple(doubt for doubt, holds in doubts.items() if holds)[:1]


def _height_in_radii(cut: Cut) -> float:
    return float(cut.from_arteries_mm[cut.in_sac].max() / cut.site.seed.radius_mm)
