"""From a lumen surface and a click to a measured aneurysm."""

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm.sac.measuring import measured
from neuroct.aneurysm.sac.neck import sac_field
from neuroct.aneurysm.sac.result import QUANTITIES, Aneurysm
from neuroct.aneurysm.sac.seed import seed_at
from neuroct.aneurysm.sac.site import site_around
from neuroct.mesh import Mesh


def find_aneurysm(lumen: Mesh, click_lps: ArrayLike, wall_sd_mm: float = 0.0) -> Aneurysm:
    site = site_around(lumen, seed_at(lumen, np.asarray(click_lps, float)), wall_sd_mm)
    field = sac_field(site)
    if field.max() <= 0 or field.min() > 0:
        keys, why = list(QUANTITIES)[:-2], "No sac stands out from the artery at this point."
        return Aneurysm(
            site.seed.inside_lps,
            None,
            None,
            dict.fromkeys(keys),
            {},
            {},
            dict.fromkeys(keys, why),
            None,
            (why,),
            site=site,
        )
    return measured(site, field[site.net.node_of])
