"""A user's "ventricle" and "not ventricle" points, each of which claims the pocket of CSF that it lies in."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from neuroct.errors import InputError
from neuroct.ventricles.net import Net

SNAP_MM = 4.0
OVERRULED_MM = 12.0  # this near to a point, the prior has no say against it
SURE_LOG_ODDS, CLAIMED_LOG_ODDS = 2.5, 30.0
REACH_MM = 60.0  # through CSF as open as at the point; narrows use it up fast
NARROWS_POWER = 6


@dataclass(frozen=True, eq=False)
class Points:
    ventricle_lps: np.ndarray
    not_ventricle_lps: np.ndarray


def corrected_odds(log_odds: np.ndarray, net: Net, openness: np.ndarray, points: Points) -> np.ndarray:
    """A point spreads until it meets a narrows, or the spread of the other kind of point or of a sure ventricle."""
    wanted = [_node_at(net, point) for point in points.ventricle_lps]
    if None in wanted:
        where = ", ".join(f"{value:.0f}" for value in points.ventricle_lps[wanted.index(None)])
        raise InputError(f"The ventricle point at LPS {where} is not in CSF. Move it into the dark of the ventricle.")
    unwanted = [_node_at(net, point) for point in points.not_ventricle_lps]  # outside CSF there is nothing to remove
    inside, outside = ([node for node in nodes if node is not None] for nodes in (wanted, unwanted))
    corrected = log_odds.copy()
    for nodes, rivals, sign in ((inside, outside, 1), (outside, inside, -1)):
        for node in nodes:
            apart_mm = np.linalg.norm(net.points_lps - net.points_lps[node], axis=1)
            sure = np.flatnonzero((log_odds > SURE_LOG_ODDS) & (apart_mm > OVERRULED_MM)) if sign < 0 else []
            narrowness = np.maximum(openness[node] / openness[net.edges].min(axis=1), 1) ** NARROWS_POWER
            lengths_mm = net.grid.voxel_mm3 / net.areas_mm2 * narrowness
            graph = sparse.csr_array((lengths_mm, net.edges.T), shape=(len(log_odds),) * 2)
            *_, nearest = csgraph.dijkstra(
                graph, False, [node, *rivals, *sure], return_predecessors=True, limit=REACH_MM, min_only=True
            )
            corrected[nearest == node] = sign * CLAIMED_LOG_ODDS
    return corrected


def _node_at(net: Net, point_lps: np.ndarray) -> int | None:
    distances_mm = np.linalg.norm(net.points_lps - point_lps, axis=1)
    return int(distances_mm.argmin()) if distances_mm.min() <= SNAP_MM else None
