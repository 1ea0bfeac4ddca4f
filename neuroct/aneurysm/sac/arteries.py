"""The arteries as they would run without the sac: chains of balls between the places where they leave the wall."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse import csgraph

from neuroct.aneurysm.sac.balls import Balls
from neuroct.aneurysm.sac.net import Net
from neuroct.aneurysm.sac.seed import Seed
from neuroct.aneurysm.sac.triangles import lengths

SLENDER = 5.0
SWELL = 1.15
MOST_OUTLETS = 6
DEPTH = 1.0
SKIN = 0.15
DETOUR = 0.0
CENTRING = 1.0
QUANT = 70


@dataclass(frozen=True, eq=False)
class Route:
    nodes: np.ndarray
    along_mm: np.ndarray
    radii_mm: np.ndarray
    found_mm: np.ndarray


def routes_between_outlets(net: Net, balls: Balls, seed: Seed) -> tuple[list[Route], np.ndarray]:
    radii = balls.radii_mm
    beyond = lengths(balls.centres_lps - seed.centre_lps) - seed.radius_mm
    far = net.on_rim | (beyond > SLENDER * np.maximum(net.smoothed(radii, 2), seed.radius_mm / 8))
    if not far.any():
        return [], far
    piece = net.pieces_of(far)
    ends = []
    for label in np.unique(piece[far]):
        nodes = np.flatnonzero(piece == label)
        ends.append((net.areas_mm2[nodes].sum(), nodes[beyond[nodes].argmax()], np.median(radii[nodes])))
    ends = sorted(ends, key=lambda end: -end[2])[:MOST_OUTLETS]
    outlets = [end[1] for end in ends]
    calibre = max(end[2] for end in ends)
    sunk = net.points_lps - net.normals * np.minimum(radii, DEPTH * calibre)[:, None]
    start, end = net.edges.T
    steps = lengths(sunk[start] - sunk[end]) + SKIN * lengths(net.points_lps[start] - net.points_lps[end])
    steps *= np.maximum(1, (radii[start] + radii[end]) / (2 * calibre)) ** DETOUR
    steps /= np.minimum(1, (radii[start] + radii[end]) / (2 * calibre)) ** CENTRING
    _, previous = csgraph.dijkstra(net.graph(steps), indices=outlets, return_predecessors=True)
    routes = []
    for first, second in combinations(range(len(outlets)), 2):
        nodes = _path(previous[first], outlets[second])
        along = np.r_[0, np.cumsum(lengths(np.diff(sunk[nodes], axis=0)) + 1e-6)]
        if len(nodes) > 3:
            routes.append(Route(nodes, along, _healthy_radii(along, radii[nodes], beyond[nodes]), radii[nodes]))
    if len(outlets) == 1:
        nodes = _path(previous[0], int(beyond.argmin()))
        nodes = nodes[beyond[nodes] > 0]
        if len(nodes) > 3:
            along = np.r_[0, np.cumsum(lengths(np.diff(sunk[nodes], axis=0)) + 1e-6)]
            routes.append(Route(nodes, along, np.minimum(radii[nodes], SWELL * np.median(radii[nodes])), radii[nodes]))
    return routes, far


def _path(previous: np.ndarray, node: int) -> np.ndarray:
    nodes = [node]
    while previous[nodes[-1]] >= 0:
        nodes.append(previous[nodes[-1]])
    return np.array(nodes)


def _healthy_radii(along_mm: np.ndarray, radii_mm: np.ndarray, beyond_mm: np.ndarray) -> np.ndarray:
    middle = int(np.clip(beyond_mm.argmin(), 1, len(radii_mm) - 1))
    healthy = np.zeros(len(radii_mm), bool)
    for half in (slice(None, middle), slice(middle, None)):
        outside = radii_mm[half][beyond_mm[half] > 0]
        healthy[half] = radii_mm[half] <= SWELL * np.percentile(outside if len(outside) else radii_mm[half], QUANT)
    return np.minimum(radii_mm, np.interp(along_mm, along_mm[healthy], radii_mm[healthy]))
