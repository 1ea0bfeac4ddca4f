"""From a lumen surface and a click to a measured aneurysm."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm.sac.closing import Dome, dome_where
from neuroct.aneurysm.sac.cuts import outline_field
from neuroct.aneurysm.sac.doubts import neck_warnings, stands_out
from neuroct.aneurysm.sac.fusiform import dilation_at
from neuroct.aneurysm.sac.measuring import fusiform, plain_artery, saccular
from neuroct.aneurysm.sac.neck import Cut, neck_cut
from neuroct.aneurysm.sac.result import Aneurysm, Search
from neuroct.aneurysm.sac.seed import seed_at
from neuroct.aneurysm.sac.site import Site, site_around
from neuroct.aneurysm.sac.uncertainty import main_values
from neuroct.mesh import Mesh

WIDER = 2.5  # how much farther to look for the artery beyond a long sac or dilation


def find_aneurysm(lumen: Mesh, click_lps: ArrayLike, wall_sd_mm: float = 0.0) -> Aneurysm:
    """Find the neck of the sac that was clicked, and measure the sac.

    The lumen may be open or closed, wound either way, and of any resolution; only its part around the click is
    used. The click may be up to 2 mm outside it. `wall_sd_mm` is how far the whole wall may lie inside or outside
    the true one, as a standard deviation; raising it widens the intervals.
    """
    seed = seed_at(lumen, np.asarray(click_lps, float))
    cut = _cut_with_room(lumen, site_around(lumen, seed))
    site = cut.site
    dome = _dome_of(site, cut.in_sac) if stands_out(cut) else None
    if dome is None:
        wider = site_around(lumen, replace(site.seed, spread=WIDER))
        dilation = dilation_at(wider)
    else:
        dilation = dilation_at(site)
    if dome is None or dilation:
        search = Search(seed.inside_lps, site, np.zeros_like(cut.in_sac), wall_sd_mm)
        return fusiform(search, wider if dome is None else site, dilation) if dilation else plain_artery(search)
    rivals = [main_values(rival) if (rival := _dome_of(site, in_sac)) else None for in_sac in cut.rivals()]
    aneurysm = saccular(
        Search(seed.inside_lps, site, cut.in_sac, wall_sd_mm), dome, cut.in_sac, [r for r in rivals if r is not None]
    )
    return replace(aneurysm, warnings=aneurysm.warnings + neck_warnings(cut, aneurysm, rivals))


def _cut_with_room(lumen: Mesh, site: Site) -> Cut:
    """A click at the far end of a long sac leaves its artery out of reach, so look again from the sac's middle."""
    cut = neck_cut(site)
    if cut.in_sac.any() and not cut.site.routes:
        return neck_cut(site_around(lumen, replace(cut.site.seed, spread=WIDER)))
    return cut


def _dome_of(site: Site, in_sac: np.ndarray) -> Dome | None:
    field = outline_field(site, in_sac)
    if not field.min() < 0 < field.max():
        return None
    dome = dome_where(site.wall, field)
    return dome if dome.cuts else None
