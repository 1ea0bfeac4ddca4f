"""From a lumen surface and a click to a measured aneurysm."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm.sac.bulge import learned_bulge, standing_bulge
from neuroct.aneurysm.sac.fusiform import dilation_at
from neuroct.aneurysm.sac.measuring import fusiform, normal_vessel, saccular
from neuroct.aneurysm.sac.model import MODEL
from neuroct.aneurysm.sac.neck_cut import neck_cut
from neuroct.aneurysm.sac.quality import neck_warnings
from neuroct.aneurysm.sac.recognition import (
    LEAST_POUCH_PROBABILITY,
    LEAST_PROBABILITY,
    holds_click,
    is_pouch,
    sac_probability,
)
from neuroct.aneurysm.sac.result import Aneurysm, Search
from neuroct.aneurysm.sac.seed import seed_at
from neuroct.aneurysm.sac.uncertainty import rival_changes
from neuroct.mesh import Mesh


def find_aneurysm(lumen: Mesh, click_lps: ArrayLike, wall_sd_mm: float = 0.0) -> Aneurysm:
    """Find the neck of the sac that was clicked, and measure the sac.

    The lumen may be open or closed, wound either way, and of any resolution; only its part around the click is
    used. The click may be up to 2 mm outside it. `wall_sd_mm` is how far the whole wall may lie inside or outside
    the true one, as a standard deviation; raising it widens the intervals.
    """
    click = seed_at(lumen, np.asarray(click_lps, float))
    bulge = learned_bulge(lumen, click)
    cut = neck_cut(bulge, MODEL, wall_sd_mm)
    no_sac = Search(replace(cut, in_sac=np.zeros_like(cut.in_sac)), wall_sd_mm)
    if dilation := dilation_at(cut):
        return fusiform(no_sac, dilation)
    probability = sac_probability(cut, MODEL)
    if probability < LEAST_PROBABILITY or not holds_click(cut):
        pouch = neck_cut(standing_bulge(cut.patch, click), MODEL, wall_sd_mm)
        if is_pouch(pouch, bulge.log_odds) and sac_probability(pouch, MODEL) >= LEAST_POUCH_PROBABILITY:
            cut, probability = pouch, 0.0  # to the network it is an artery, and the user is told so
        elif probability < LEAST_PROBABILITY:
            return normal_vessel(no_sac)
    if (dome := cut.dome()) is None:
        return normal_vessel(no_sac)
    search, changes = Search(cut, wall_sd_mm), rival_changes(cut)
    aneurysm = saccular(search, dome, cut.in_sac, changes)
    return replace(aneurysm, warnings=aneurysm.warnings + neck_warnings(aneurysm, search, probability, changes))
