"""The diameter of the artery that carries the sac."""

import numpy as np

from neuroct.aneurysm.sac.arteries import Route
from neuroct.aneurysm.sac.site import Site
from neuroct.aneurysm.sac.triangles import dots, lengths
from neuroct.caliper import Caliper

STRETCH_DIAMETERS = 1.5
PASSES_WITHIN_RADII = 2.0
LARGEST_REFIT = 1.1


def parent_caliper(site: Site, centre_lps: np.ndarray, clearance_mm: float) -> Caliper | None:
    """Across the thickest artery that leaves a ball around the centre, such as the neck.

    Each artery gives the median of its inscribed balls over the first one and a half diameters.
    """
    calipers = []
    for route in [route for route in site.routes if not route.broken] or site.routes:
        distances_mm = lengths(route.balls.centres_lps - centre_lps)
        nearest = int(distances_mm.argmin())
        if distances_mm[nearest] > clearance_mm + PASSES_WITHIN_RADII * route.balls.radii_mm[nearest]:
            continue
        for half in (np.arange(nearest, -1, -1), np.arange(nearest, len(distances_mm))):
            clear = half[(distances_mm[half] >= clearance_mm) & ~route.swollen[half]]
            calipers += [_across_first_stretch(site, route, clear)] if len(clear) else []
    return max(calipers, key=lambda caliper: caliper.length_mm, default=None)


def _across_first_stretch(site: Site, route: Route, steps: np.ndarray) -> Caliper:
    centres, radii_mm = route.balls.centres_lps, route.balls.radii_mm
    stretch = steps[lengths(centres[steps] - centres[steps[0]]) <= STRETCH_DIAMETERS * 2 * np.median(radii_mm[steps])]
    median = stretch[np.argsort(radii_mm[stretch])[len(stretch) // 2]]
    return _across(site, route.nodes[median], radii_mm[median])


def _across(site: Site, node: int, radius_mm: float) -> Caliper:
    """The diameter of the node's ball, fitted again to the wall's own vertices on the far side."""
    points, inward = site.wall.points_lps, -site.net.smooth_normals[node]
    start = points[lengths(points - site.net.points_lps[node]).argmin()]
    offsets = points - start
    opposite = offsets[offsets @ inward > radius_mm]
    diameter_mm = np.min(dots(opposite, opposite) / (opposite @ inward), initial=LARGEST_REFIT * 2 * radius_mm)
    return Caliper(start, start + diameter_mm * inward)
