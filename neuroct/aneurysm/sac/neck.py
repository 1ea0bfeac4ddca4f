"""The neck, as the cheapest cut between what stands out from the arteries and the rest of the wall."""

import numpy as np

from neuroct.aneurysm.sac.balls import Balls
from neuroct.aneurysm.sac.mincut import minimum_cut
from neuroct.aneurysm.sac.site import Site
from neuroct.aneurysm.sac.triangles import dots, lengths, unit


def sac_field(site: Site) -> np.ndarray:
    net, scale = site.net, site.seed.radius_mm
    normals = unit(net.smoothed(net.normals))
    gap = np.full(len(net), scale)
    for route in site.routes:
        tube = Balls(net.points_lps[route.nodes] - normals[route.nodes] * route.radii_mm[:, None], route.radii_mm * 1.1)
        gap = np.minimum(gap, tube.gaps_mm(net.points_lps).min(axis=1))
    offsets = net.points_lps - site.seed.inside_lps
    lean = np.clip((gap / scale - 0.15) / 0.35, -1, 1) - np.clip(lengths(offsets) / scale - 2, 0, 2)
    gains = np.where(site.far, -np.inf, lean * 2 / scale * net.areas_mm2)
    start, end = net.edges.T
    steps = net.points_lps[end] - net.points_lps[start]
    bend = dots(normals[end] - normals[start], steps) / dots(steps, steps) * scale
    chosen = minimum_cut(net.edges, net.widths_mm * (0.15 + np.exp(np.minimum(bend, 0))), gains)
    piece = net.pieces_of(chosen)
    seen = np.bincount(piece, chosen * net.areas_mm2 * dots(offsets, normals) / lengths(offsets) ** 3)
    piece = net.pieces_of(~(chosen & (piece == seen.argmax())))
    return net.smoothed(np.where(np.isin(piece, piece[site.far]), -1.0, 1.0), 2)
