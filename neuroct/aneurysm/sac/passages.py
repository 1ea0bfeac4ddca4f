"""A sac has one neck. Where a cut leaves it several large openings, an artery runs between them."""

import numpy as np

from neuroct.aneurysm.sac.arteries import Route, balls_at, cheapest_paths, step_costs
from neuroct.aneurysm.sac.site import Site

LARGE_OPENING = 0.4  # of the largest one's rim
RIDGE_PERCENTILE, RIDGE_SEED_RADII = 85, 0.96
ON_ARTERY_SHARE, ON_ARTERY_RADII = 0.8, 0.3


def passages_through(site: Site, in_sac: np.ndarray) -> list[Route]:
    """Routes from the largest opening to the other large ones."""
    net, radii_mm = site.net, site.balls.radii_mm
    rims = [ring[~in_sac[ring]] for ring in net.groups_of(net.border_of(in_sac))]
    rims.sort(key=lambda rim: -net.areas_mm2[rim].sum())
    rims = [rim for rim in rims if net.areas_mm2[rim].sum() > LARGE_OPENING * net.areas_mm2[rims[0]].sum()]
    if len(rims) < 2:
        return []
    calibre_mm = float(np.median(radii_mm[np.concatenate(rims)]))
    costs = np.where(in_sac[net.edges].any(axis=1), step_costs(net, site.balls, calibre_mm), np.inf)
    paths = cheapest_paths(net, costs, rims[0], rims[1:])
    carriers = [_arteries_under(site, rim, calibre_mm) for rim in rims]
    return [
        Route(path, balls_at(net, path, np.minimum(radii_mm[path], calibre_mm)), radii_mm[path] > calibre_mm, False)
        for path, other in zip(paths, carriers[1:], strict=True)
        if _is_one_artery(site, path, carriers[0], other)
    ]


def _arteries_under(site: Site, rim: np.ndarray, calibre_mm: float) -> set[int]:
    """The numbers of the routes that run past an opening, close under most of its rim."""
    points_lps = site.net.points_lps[rim]
    return {
        number
        for number, route in enumerate(site.routes)
        if not route.swollen.any()
        and np.mean(route.balls.gaps_mm(points_lps).min(axis=0) < ON_ARTERY_RADII * calibre_mm) > ON_ARTERY_SHARE
    }


def _is_one_artery(site: Site, path: np.ndarray, under_start: set[int], under_end: set[int]) -> bool:
    """Whether the path follows an artery under the sac, and does not lead to a vessel that touches or leaves it.

    If an artery runs past only one opening, the vessel at the other may yet be its continuation. That shows as a
    ridge, where the balls are smaller than the dome's.
    """
    if under_start and under_end:
        return bool(under_start & under_end)
    on_ridge = np.percentile(site.balls.radii_mm[path], RIDGE_PERCENTILE) < RIDGE_SEED_RADII * site.seed.radius_mm
    return bool(on_ridge) or not (under_start or under_end)
