"""From a cut of the wall to the measured aneurysm."""

import numpy as np

from neuroct.aneurysm.sac.closing import dome_where
from neuroct.aneurysm.sac.indices import ratios, shape_values
from neuroct.aneurysm.sac.result import QUANTITIES, Aneurysm
from neuroct.aneurysm.sac.shape import directions_across, longest_chord, main_calipers, neck_of
from neuroct.aneurysm.sac.site import Site
from neuroct.aneurysm.sac.viewing import View


def measured(site: Site, field: np.ndarray) -> Aneurysm:
    dome = dome_where(site.wall, field)
    neck, sac = neck_of(dome.mesh.points_lps[dome.rims[0]]), dome.closed()
    calipers = main_calipers(dome.mesh, neck) | {"max_size_mm": longest_chord(dome.mesh.points_lps)}
    values = {key: caliper.length_mm for key, caliper in calipers.items()} | shape_values(dome, sac, neck)
    values["parent_diameter_mm"] = 2 * max((float(np.median(r.radii_mm)) for r in site.routes), default=1.0)
    values |= ratios(values, sac, neck)
    values = {key: values[key] for key in QUANTITIES if key in values}
    intervals = {key: (values[key] * 0.85, values[key] * 1.15) for key in list(QUANTITIES)[:4]}
    view = View(directions_across(neck.normal_lps, np.zeros(1))[0], neck.normal_lps)
    return Aneurysm(site.seed.inside_lps, sac, neck, values, calipers, intervals, view=view, site=site)
