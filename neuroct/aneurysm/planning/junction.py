"""The stretch of centerline that a neck spans, and the arteries that lead away from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

from neuroct.aneurysm.arteries.tracing import path_from
from neuroct.aneurysm.sac import Aneurysm
from neuroct.aneurysm.sac.parent import STRETCH_MM
from neuroct.aneurysm.tree.branches import STEP_MM, Branch, Network, minimal_paths
from neuroct.mesh import Mesh
from neuroct.numerics.morphology import dilate
from neuroct.numerics.surfaces import voxels_inside
from neuroct.numerics.vectors import lengths
from neuroct.volume import Volume

LEAST_STRETCH_MM = 0.5
LONGEST_ARM_MM = 25.0
END_POINTS, END_TAPER = 20, 0.95
FARTHEST_WALL_MM = 2.5  # of a neck from the artery that carries it
FORK_RADII = 1.0  # a fork this near to the span is at the neck
SAC_VOXEL_MM = 0.2


@dataclass(frozen=True, eq=False)
class Arm:
    """An artery from the span outwards. `stretch` is the part of `line` on which it is measured."""

    rows: list[int]
    line: Branch
    stretch: Branch

    @property
    def diameter_mm(self) -> float:
        return 2 * float(np.median(self.stretch.radii_mm))


@dataclass(frozen=True, eq=False)
class Junction:
    """`span` holds the rows of the network beneath the neck. The thickest arm is first."""

    network: Network
    span: np.ndarray
    arms: list[Arm]

    def longest_span(self) -> Branch:
        apart_mm = csgraph.dijkstra(self.network.graph, indices=self.span)[:, self.span]
        return self.network.branch(
            self.network.way(*self.span[list(np.unravel_index(apart_mm.argmax(), apart_mm.shape))])
        )


def junction_at(aneurysm: Aneurysm, branches: Sequence[Branch]) -> Junction | None:
    """None if there is no sac, or no line passes it. A fusiform dilation spans the line that runs through it."""
    network = Network.of(branches)
    if aneurysm.sac is None or not len(network.edges):
        return None
    in_sac = inside(aneurysm.sac, network.points_lps)
    feet = _feet(network, aneurysm.neck.curve_lps, in_sac) if aneurysm.neck else np.flatnonzero(in_sac)
    if not len(feet):
        return None
    span = _joined(network, feet)
    arms = [arm for arm in _arms(network, span) if not in_sac[arm.rows[-1]]]
    return Junction(network, span, sorted(arms, key=lambda arm: -arm.diameter_mm))


def inside(closed: Mesh, points_lps: np.ndarray, margin_voxels: int = 0) -> np.ndarray:
    margin_mm = (margin_voxels + 2) * SAC_VOXEL_MM
    shape = ((np.ptp(closed.points_lps, axis=0)[::-1] + 2 * margin_mm) / SAC_VOXEL_MM).astype(int) + 1
    grid = Volume(np.empty(shape, bool), np.full(3, SAC_VOXEL_MM), closed.points_lps.min(axis=0) - margin_mm)
    return grid.with_voxels(dilate(voxels_inside(closed, grid), margin_voxels)).sample(points_lps, order=0) > 0


def _feet(network: Network, curve_lps: np.ndarray, in_sac: np.ndarray) -> np.ndarray:
    """The neck curve projected on the artery that carries it, and not on one that passes close by."""
    distances_mm = np.where(in_sac, np.inf, cdist(curve_lps, network.points_lps))
    gaps_mm = distances_mm - network.radii_mm
    if gaps_mm.min() > FARTHEST_WALL_MM:
        return np.empty(0, int)
    middle, size_mm = gaps_mm.mean(axis=0).argmin(), lengths(np.ptp(curve_lps, axis=0))
    is_near = np.isfinite(csgraph.dijkstra(network.graph, indices=middle, limit=size_mm + network.radii_mm[middle]))
    return np.unique(np.where(is_near, distances_mm, np.inf).argmin(axis=1))


def _joined(network: Network, feet: np.ndarray) -> np.ndarray:
    """The feet, and the line between them."""
    middle = int(feet[lengths(network.points_lps[feet] - network.points_lps[feet].mean(axis=0)).argmin()])
    distances_mm, previous, _ = minimal_paths(network.graph, middle)
    return np.unique(
        [row for foot in feet[np.isfinite(distances_mm[feet])].tolist() for row in path_from(foot, previous)]
    )


def _arms(network: Network, span: np.ndarray) -> list[Arm]:
    """Beyond the junction, an arm takes the branch that holds the most blood."""
    away_mm, previous, _ = minimal_paths(network.graph, span)
    forks = np.flatnonzero((network.degrees > 2) & (away_mm < FORK_RADII * network.radii_mm))
    core = {*span.tolist(), *(row for fork in forks.tolist() for row in path_from(fork, previous))}
    volumes, first_of, ends = np.zeros(len(away_mm)), dict[int, int](), dict[int, int]()
    for row in np.argsort(away_mm)[: np.count_nonzero(away_mm < LONGEST_ARM_MM)].tolist():
        if row not in core:
            volumes[row] = volumes[previous[row]] + network.radii_mm[row] ** 2
            first_of[row] = first = first_of.get(previous[row], row)
            ends[first] = max(ends.get(first, row), row, key=volumes.item)
    arms = []
    for first, end in ends.items():
        rows, start = path_from(end, previous)[::-1], previous[first]
        if network.degrees[end] == 1:
            rows = rows[: _whole_sections(network.radii_mm[rows])]
        line = network.branch(rows)
        clear_mm = away_mm[start] + network.radii_mm[start] if network.degrees[start] > 2 else 0  # of the fork
        begin_mm = max(STRETCH_MM[0], clear_mm)
        stop_mm = min(begin_mm + STRETCH_MM[1] - STRETCH_MM[0], line.length_mm)
        if stop_mm - begin_mm >= LEAST_STRETCH_MM:
            arms.append(Arm(rows, line, line.part(begin_mm, stop_mm)))
    return arms


def _whole_sections(radii_mm: np.ndarray) -> int:
    """How many there are on a line that runs to the lumen's end. The last ones are cut, and would read as narrow."""
    is_whole = radii_mm >= END_TAPER * np.percentile(radii_mm[-END_POINTS:], 75)
    return max(len(radii_mm) - max(int(is_whole[::-1].argmax()), round(radii_mm.mean() / STEP_MM)), 2)
