"""From a lumen surface and a click to a measured aneurysm."""

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm.sac.closing import dome_where
from neuroct.aneurysm.sac.fusiform import dilation_at
from neuroct.aneurysm.sac.measuring import fusiform, plain_artery, saccular
from neuroct.aneurysm.sac.neck import Search, neck_cuts, smooth_field
from neuroct.aneurysm.sac.result import Aneurysm
from neuroct.aneurysm.sac.seed import seed_at
from neuroct.aneurysm.sac.site import site_around
from neuroct.mesh import Mesh


def find_aneurysm(lumen: Mesh, click_lps: ArrayLike, wall_sd_mm: float = 0.0) -> Aneurysm:
    site = site_around(lumen, seed_at(lumen, np.asarray(click_lps, float)))
    cuts = neck_cuts(site)
    search = Search(site, cuts.best, wall_sd_mm)
    if dilation := dilation_at(site):
        return fusiform(search, dilation)
    dome, *rivals = (
        dome_where(site.wall, smooth_field(site, cut)) if cut.any() else None for cut in (cuts.best, *cuts.rivals)
    )
    if dome is None or not dome.cuts:
        return plain_artery(search)
    return saccular(search, dome, cuts.best, [rival for rival in rivals if rival and rival.cuts])
