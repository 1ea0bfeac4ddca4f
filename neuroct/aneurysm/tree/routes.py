"""Centerlines in the head's frame, on which arteries are followed and named one after another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from neuroct.aneurysm.arteries.tracing import path_from
from neuroct.aneurysm.tree.branches import Branch, Network, minimal_paths
from neuroct.aneurysm.tree.registration import Pose
from neuroct.numerics.vectors import dots, lengths, unit

Route = list[int]
"""Rows of points, in order. It is empty where an artery was not found."""

ASTRAY_MM, LOG_RADIUS_SD = 9.0, 0.45
COST_PER_PROGRESS = 6.0  # a route goes on while a millimetre towards its goal costs less; one on course costs 1
GAP_MM, GAP_COSINE = 5.0, 0.5
SEED_SD_MM, SEED_PASSES, LEAST_SEED_FIT = 6.0, 40, 0.3


class Routes:
    """`names` has each point's artery, and `flow_mm` grows along each artery in the direction of its flow."""

    def __init__(self, network: Network, pose: Pose) -> None:
        self.network = _with_gaps_bridged(network)
        self.points, self.radii_mm = pose.to_head(network.points_lps), network.radii_mm
        self.names = np.full(len(self.points), "", object)
        self.flow_mm = np.zeros(len(self.points))

    def name(self, route: Sequence[int], name: str) -> None:
        """The route runs with the flow. Points that have a name keep it."""
        if len(route):
            is_new = self.names[route] == ""
            rows = np.array(route)[is_new]
            self.names[rows], self.flow_mm[rows] = name, self.along_mm(route)[is_new]

    def named(self, name: str) -> list[int]:
        return np.flatnonzero(self.names == name).tolist()

    def runs_with_flow(self, rows: np.ndarray) -> bool:
        """Its ends may be forks, which belong to other arteries."""
        return bool(np.sign(np.diff(self.flow_mm[rows[1:-1] if len(rows) > 3 else rows])).sum() >= 0)

    def along_mm(self, route: Sequence[int]) -> np.ndarray:
        return np.r_[0, lengths(np.diff(self.points[route], axis=0)).cumsum()]

    def length_mm(self, route: Sequence[int]) -> float:
        return float(self.along_mm(route)[-1])

    def radius_mm(self, route: Sequence[int]) -> float:
        return float(np.median(self.radii_mm[route]))

    def nearest(self, route: Sequence[int], point: ArrayLike) -> int:
        """The place in the route."""
        return int(lengths(self.points[route] - point).argmin())

    def within(self, route: Sequence[int], point: ArrayLike, reach_mm: float) -> Route:
        return [row for row, near in zip(route, lengths(self.points[route] - point) < reach_mm, strict=True) if near]

    def seed(self, course: Branch) -> Route:
        """The unnamed point in the stretch that is most like the course, if any is like it."""
        distances_mm, nearest = KDTree(course.points_lps).query(self.points, distance_upper_bound=4 * SEED_SD_MM)
        misfit = (distances_mm / SEED_SD_MM) ** 2 + (np.log(self.radii_mm / course.radii_mm[0]) / LOG_RADIUS_SD) ** 2
        starts, stops = self.network.edges.T
        alignment = np.zeros(len(self.points))
        for ends in (starts, stops):
            usual = course.tangents_lps.take(nearest[ends], axis=0, mode="clip")
            alignment[ends] = np.abs(dots(usual, unit(self.points[stops] - self.points[starts])))
        fits, links = np.exp(-misfit / 2) * alignment * (self.names == ""), self.network.graph > 0
        for _ in range(SEED_PASSES):  # a missing neighbour counts as no fit, so a short piece loses
            fits = (fits + links @ fits) / (1 + np.maximum(self.network.degrees, 2))
        fits[self.names != ""] = 0
        return [int(fits.argmax())] if fits.max() > LEAST_SEED_FIT else []

    def costs(self, radius_mm: float, *courses: Branch) -> np.ndarray:
        """Of a millimetre at each point: more where it is thinner than that, or far from all of the courses."""
        costs = 1 + (np.log(np.minimum(self.radii_mm / radius_mm, 1)) / LOG_RADIUS_SD) ** 2
        if courses:
            tree = KDTree(np.vstack([course.points_lps for course in courses]))
            costs += (tree.query(self.points, distance_upper_bound=5 * ASTRAY_MM)[0] / ASTRAY_MM) ** 2
        return costs

    def follow(self, starts: Sequence[int], goal: ArrayLike, costs: np.ndarray, avoid: Sequence[int] = ()) -> Route:
        """From one of the starts, as far towards a point as it pays to go."""
        if not len(starts):
            return []
        totals, previous = self.paths(starts, costs, avoid)
        totals[starts] = np.inf
        totals += COST_PER_PROGRESS * lengths(self.points - goal)
        return path_from(int(totals.argmin()), previous)[::-1] if np.isfinite(totals.min()) else [starts[0]]

    def between(self, starts: Sequence[int], ends: Sequence[int], costs: np.ndarray) -> Route:
        """The cheapest route from any start to any end."""
        if not len(starts) or not len(ends):
            return []
        totals, previous = self.paths(starts, costs, allow=ends)
        end = ends[int(totals[ends].argmin())]
        return path_from(end, previous)[::-1] if np.isfinite(totals[end]) else []

    def paths(
        self, starts: Sequence[int], costs: np.ndarray, avoid: Sequence[int] = (), allow: Sequence[int] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cost of reaching each point through unnamed ones, and the point before it."""
        is_closed = self.names != ""
        is_closed[list(avoid)], is_closed[[*starts, *allow]] = True, False
        weights = self.network.steps_mm * np.where(is_closed, np.inf, costs)[self.network.edges].mean(axis=1)
        return minimal_paths(self.network.weighted(weights), np.array(starts))[:2]


def _with_gaps_bridged(network: Network) -> Network:
    """A segmentation breaks an artery here and there. Each end is joined to another piece just ahead of it."""
    piece, tree = csgraph.connected_components(network.graph, directed=False)[1], KDTree(network.points_lps)
    tips, bridges = np.flatnonzero(network.degrees == 1), [network.edges]
    for tip, found in zip(tips, tree.query_ball_point(network.points_lps[tips], GAP_MM), strict=True):
        near = np.array(found)
        offsets, is_own = network.points_lps[near] - network.points_lps[tip], piece[near] == piece[tip]
        ahead = ~is_own & (unit(offsets) @ unit(-offsets[is_own].mean(axis=0)) > GAP_COSINE)
        if ahead.any():
            bridges.append(np.sort([[tip, near[ahead][lengths(offsets[ahead]).argmin()]]]))
    return replace(network, edges=np.unique(np.vstack(bridges), axis=0))
