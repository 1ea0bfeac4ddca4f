"""The neck, as the cheapest cut between what stands out from the arteries and the rest of the wall."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.arteries import Route, cheapest_paths, route_along, step_costs
from neuroct.aneurysm.sac.mincut import minimum_cut
from neuroct.aneurysm.sac.site import Site
from neuroct.aneurysm.sac.triangles import dots, lengths, unit

ARTERY_SLACK = 0.1
STANDS_OUT, STANDS_CLEAR = 0.15, 0.35
FADES_FROM = 1.7
FADE = 1.0
FACING = 0.5
FACE0 = 0.5
GAIN = 2.0
CREASE_FLOOR = 0.15
CONC = 1.0
SECOND_OPENING = 0.4
RECENTRE = 0
OFF = 0.0
SM = 2
ALT = 0.5


@dataclass(frozen=True, eq=False)
class Search:
    """The site, which of its nodes are the sac, and how surely the wall is placed."""

    site: Site
    in_sac: np.ndarray
    wall_sd_mm: float


@dataclass(frozen=True, eq=False)
class Cuts:
    best: np.ndarray
    rivals: list[np.ndarray]
    prominence: float


def neck_cuts(site: Site) -> Cuts:
    gaps = _gaps_mm(site, site.routes)
    barred, centre = site.far, site.seed.inside_lps
    sac = _cut(site, gaps, centre, barred)
    if passages := _passages(site, sac):
        gaps, barred = np.minimum(gaps, _gaps_mm(site, passages)), barred.copy()
        barred[np.concatenate([passage.nodes for passage in passages])] = True
        sac = _cut(site, gaps, centre, barred)
    if not sac.any():
        return Cuts(sac, [], 0.0)
    if RECENTRE:
        centre = np.average(site.net.points_lps[sac], axis=0, weights=site.net.areas_mm2[sac])
        sac = _cut(site, gaps, centre, barred)
    rivals = [_cut(site, gaps, centre, barred, lean) for lean in (-ALT, ALT)] if ALT else []
    return Cuts(sac, rivals, float(gaps[sac].max(initial=0) / site.seed.radius_mm))


def cut_costs(site: Site) -> np.ndarray:
    """A cut costs its length, and much less along a crease."""
    crease = np.minimum(site.net.bends_per_mm * site.seed.radius_mm * CONC, 0)
    return site.net.widths_mm * (CREASE_FLOOR + np.exp(crease))


def one_sac(site: Site, chosen: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """The connected piece of the chosen nodes with the most merit, and whatever it encloses."""
    piece = site.net.pieces_of(chosen)
    totals = np.bincount(piece, chosen * merit)
    if totals.max() <= 0 or not site.far.any():
        return np.zeros_like(chosen)
    rest = site.net.pieces_of(piece != totals.argmax())
    return ~np.isin(rest, rest[site.far])


def smooth_field(site: Site, in_sac: np.ndarray) -> np.ndarray:
    """A value at each vertex of the wall that is positive in the sac, and zero along a smooth curve."""
    return site.net.at_vertices(site.net.smoothed(np.where(in_sac, 1.0, -1.0), int(SM)) + OFF, site.wall.points_lps)


def _gaps_mm(site: Site, routes: list[Route]) -> np.ndarray:
    gaps_mm = np.full(len(site.net), 10 * site.seed.radius_mm)
    for route in routes:
        slack_mm = ARTERY_SLACK * route.balls.radii_mm
        gaps_mm = np.minimum(gaps_mm, (route.balls.gaps_mm(site.net.points_lps) - slack_mm).min(axis=1))
    return gaps_mm


def _cut(site: Site, gaps_mm: np.ndarray, centre_lps: np.ndarray, barred: np.ndarray, bias: float = 0.0) -> np.ndarray:
    net, radius_mm = site.net, site.seed.radius_mm
    offsets = net.points_lps - centre_lps
    lean = (
        np.clip((gaps_mm / radius_mm - STANDS_OUT) / STANDS_CLEAR, -1, 1)
        - FADE * np.clip(lengths(offsets) / radius_mm - FADES_FROM, 0, 2)
        + FACING * (dots(unit(offsets), net.smooth_normals) - FACE0)
        + bias
    )
    chosen = minimum_cut(net.edges, cut_costs(site), np.where(barred, -np.inf, GAIN * lean * net.areas_mm2 / radius_mm))
    return one_sac(site, chosen, solid_angles(site))


def solid_angles(site: Site) -> np.ndarray:
    offsets = site.net.points_lps - site.seed.inside_lps
    return site.net.areas_mm2 * dots(offsets, site.net.normals) / np.maximum(lengths(offsets), 1e-9) ** 3


def _passages(site: Site, in_sac: np.ndarray) -> list[Route]:
    """A sac has one neck. Where the cut has further large openings, an artery runs between them."""
    net = site.net
    openings = [ring[~in_sac[ring]] for ring in net.groups_of(net.border_of(in_sac))]
    openings.sort(key=lambda ring: -net.areas_mm2[ring].sum())
    large = [ring for ring in openings if net.areas_mm2[ring].sum() > SECOND_OPENING * net.areas_mm2[openings[0]].sum()]
    if len(large) < 2:
        return []
    calibre_mm = float(np.median(site.balls.radii_mm[np.concatenate(large)]))
    costs = np.where(in_sac[net.edges].any(axis=1), step_costs(net, site.balls, calibre_mm), np.inf)
    paths = cheapest_paths(net, costs, large[0], large[1:])
    return [route_along(net, path, site.balls.radii_mm[path], calibre_mm) for path in paths]
