"""Quality checks: reasons in a sac's own shape to doubt its values."""

import numpy as np

from neuroct.aneurysm.sac.clipping import Dome
from neuroct.aneurysm.sac.result import Aneurysm, Search
from neuroct.aneurysm.sac.uncertainty import MAIN_KEYS
from neuroct.caution import Caution

NOTABLE_HOLE_FRACTION = 0.02  # of the dome's area
NOTABLE_BRANCH_FRACTION = 0.25  # of the neck's area
MOST_UNDULATION = 0.3
CLEAR_PROBABILITY = 0.8
TALLEST_WIDTHS = 2.0
FARTHEST_FROM_ARTERY_RADII = 1.0
FARTHEST_LOBE = 4.0  # medial distance from the sac's middle. Its own wall lies within about 3
MOST_VOLUME_CHANGE = 0.45
MOST_VOLUME_IN_WALL = 0.2  # the volume that one SD of the wall adds or takes away

NO_SAC = Caution("no_sac", "No sac stands out from the artery at this point. Click inside the dome, or draw the neck.")
FUSIFORM = Caution(
    "fusiform",
    "The artery is dilated all round (fusiform), so it has no neck. Its diameter and length are given instead.",
)
CUT_OFF = Caution(
    "dome_open", "The surface is open at the dome, so the sac is cut off and may be larger than measured."
)
BRANCH = Caution(
    "vessel_at_dome",
    "A vessel leaves or touches the dome and was cut off there. Check that the neck is on the parent artery.",
)
IRREGULAR = Caution(
    "sac_irregular", "The sac is very irregular. Check that it holds all of its lobes, and no branch or bone."
)
FAINT = Caution(
    "sac_faint",
    "No sac stands out clearly from the artery: what was measured may be a bend or a fork. Check it in 3D.",
)
TUBULAR = Caution(
    "sac_tubular", "What was measured is shaped like a tube. It may be an artery that ends here, and no aneurysm."
)
ADRIFT = Caution(
    "neck_off_artery", "The neck could not be traced to an artery that runs past it. Check it, and move it if need be."
)
APPENDAGE = Caution(
    "sac_appendage",
    "A part of the sac hangs on it by a narrow stalk. It may be a daughter lobe, but also bone or the stump of a "
    "branch, which would make the sac read too large. Check it in the slices.",
)
UNCERTAIN = Caution(
    "neck_uncertain",
    "The neck is uncertain: other plausible cuts give a very different sac. Check it, and move it if need be.",
)
TINY = Caution(
    "sac_small_for_scan",
    "The sac is small for the sharpness of this scan, and blur may make it look much smaller than it is.",
)


def dome_warnings(dome: Dome, values: dict[str, float]) -> tuple[str, ...]:
    """Those that hold wherever the neck came from."""
    neck_mm2, *branches_mm2 = map(dome.opening_mm2, dome.cuts)
    checks = {
        CUT_OFF: sum(map(dome.opening_mm2, dome.holes)) > NOTABLE_HOLE_FRACTION * values["area_mm2"],
        BRANCH: sum(branches_mm2) > NOTABLE_BRANCH_FRACTION * neck_mm2,
        IRREGULAR: values["undulation"] > MOST_UNDULATION,
    }
    return tuple(warning for warning, holds in checks.items() if holds)


def neck_warnings(aneurysm: Aneurysm, search: Search, probability: float, changes: np.ndarray) -> tuple[str, ...]:
    """The gravest doubt about an automatic neck, if there is one. `changes` are those under other cuts."""
    cut = search.cut
    _, width_mm, depth_mm, volume_mm3, area_mm2 = np.array([aneurysm.values[key] for key in (*MAIN_KEYS, "area_mm2")])
    standoff_mm = np.median(cut.arteries.standoff_mm[cut.patch.graph.border_of(cut.in_sac)])
    checks = {
        TUBULAR: depth_mm > TALLEST_WIDTHS * width_mm,
        ADRIFT: not cut.arteries.centerlines or standoff_mm > FARTHEST_FROM_ARTERY_RADII * cut.seed.radius_mm,
        APPENDAGE: cut.arteries.distances[cut.in_sac].max() > FARTHEST_LOBE,
        FAINT: probability < CLEAR_PROBABILITY,
        UNCERTAIN: changes[-1] > MOST_VOLUME_CHANGE * volume_mm3,
        TINY: search.wall_sd_mm * area_mm2 > MOST_VOLUME_IN_WALL * volume_mm3,
    }
    return tuple(warning for warning, holds in checks.items() if holds)[:1]
