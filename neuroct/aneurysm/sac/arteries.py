"""The arteries as they would run without the sac: chains of balls from the thickest outlet to each of the others."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from neuroct.aneurysm.sac.balls import Balls
from neuroct.aneurysm.sac.net import Net
from neuroct.aneurysm.sac.triangles import lengths

WALL_STEP_COST = 0.15  # walking around a tube does not move the ball, but is not free
SWELLING_POWER = 0.5
CREASE_COST = 3.0
USUAL_PERCENTILE = 70
SWOLLEN = 1.15  # a ball this much larger than its artery's usual one has slipped into the sac
SHORTEST_NODES = 4


@dataclass(frozen=True, eq=False)
class Route:
    """A chain of nodes and the balls that touch them, shrunk to the artery's own size where `swollen`."""

    nodes: np.ndarray
    balls: Balls
    swollen: np.ndarray


def step_costs(net: Net, balls: Balls, calibre_mm: float) -> np.ndarray:
    """The cost of rolling an artery-sized ball along each edge.

    It is least where the ball just fills the lumen, and high across a sharp crease. That keeps a route out of the
    sac, and from taking a short cut where two vessels merely touch.
    """
    centres = net.points_lps - net.normals * np.minimum(balls.radii_mm, calibre_mm)[:, None]
    fit = balls.radii_mm[net.edges].mean(axis=1) / calibre_mm
    misfit = np.where(fit > 1, fit**SWELLING_POWER, 1 / fit)
    crease = np.maximum(-net.bends_per_mm * calibre_mm, 0) ** 4
    return (
        misfit * (lengths(net.along_edges(centres)) + WALL_STEP_COST * net.spans_mm)
        + CREASE_COST * crease * net.spans_mm
    )


def cheapest_paths(net: Net, costs: np.ndarray, start: np.ndarray, ends: list[np.ndarray]) -> list[np.ndarray]:
    """The nodes on the way from one group of nodes to each of the others."""
    totals, previous, _ = csgraph.dijkstra(net.graph(costs), indices=start, return_predecessors=True, min_only=True)
    paths = []
    for end in ends:
        nodes = [end[totals[end].argmin()]]
        while previous[nodes[-1]] >= 0:
            nodes.append(previous[nodes[-1]])
        paths.append(np.array(nodes[::-1]))
    return [path for path in paths if len(path) >= SHORTEST_NODES]


def routes_from_trunk(
    net: Net, balls: Balls, outlets: list[np.ndarray], far: np.ndarray, beyond_mm: np.ndarray
) -> list[Route]:
    """`beyond_mm` is each ball's distance from the seed ball. A lone artery is followed as far as that."""
    if not outlets:
        return []
    costs = step_costs(net, balls, float(np.median(balls.radii_mm[outlets[0]])))
    costs[far[net.edges].all(axis=1)] *= 20  # arteries that meet again far away must still pass the sac
    ends = outlets[1:] or [np.flatnonzero(beyond_mm <= max(0, beyond_mm.min()))]
    paths = cheapest_paths(net, costs, outlets[0], ends)
    return [_without_swelling(net, path, balls.radii_mm[path], beyond_mm[path]) for path in paths]


def route_along(net: Net, nodes: np.ndarray, found_mm: np.ndarray, largest_mm: np.ndarray | float) -> Route:
    radii_mm = np.minimum(found_mm, largest_mm)
    centres = net.points_lps[nodes] - net.smooth_normals[nodes] * radii_mm[:, None]
    return Route(nodes, Balls(centres, radii_mm), radii_mm < found_mm)


def _without_swelling(net: Net, nodes: np.ndarray, radii_mm: np.ndarray, beyond_mm: np.ndarray) -> Route:
    """Before and after the sac, the artery has its own usual radius. Larger balls take it from their neighbours."""
    outside = beyond_mm > 0
    usual_mm = np.full(len(nodes), np.percentile(radii_mm[outside] if outside.any() else radii_mm, USUAL_PERCENTILE))
    after = np.arange(len(nodes)) > beyond_mm.argmin()
    for half in (after, ~after):
        if (half & outside).any():
            usual_mm[half] = np.percentile(radii_mm[half & outside], USUAL_PERCENTILE)
    healthy = np.flatnonzero(radii_mm <= SWOLLEN * usual_mm)
    return route_along(net, nodes, radii_mm, np.interp(np.arange(len(nodes)), healthy, radii_mm[healthy]))
