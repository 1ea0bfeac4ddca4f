"""A dilation of the whole artery, which has a diameter and a length but no neck."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.centerlines import trace_arteries
from neuroct.aneurysm.sac.clipping import dome_where
from neuroct.aneurysm.sac.morphometry import longest_chord, widest_section
from neuroct.aneurysm.sac.neck_cut import Cut
from neuroct.caliper import Caliper
from neuroct.mesh import Mesh
from neuroct.numerics.vectors import lengths, unit

DILATED = 1.5  # the usual definition: half as wide again as the artery on either side
NORMAL_PERCENTILE = 15
ENDS_AT = 1.1  # the dilation ends where the artery is back within a tenth of its own size
THROUGH = 1.0  # the medial distance within which the artery passes the middle of its own dilation
MOST_OFF_AXIS = 0.6  # 0 is a spindle; at 1 one wall runs straight on, as under a broad sac


@dataclass(frozen=True, eq=False)
class Dilation:
    segment: Mesh
    diameter: Caliper
    length: Caliper


def dilation_at(cut: Cut) -> Dilation | None:
    """The largest sphere at the seed is a dilation if the main artery runs in at one side and out at the other."""
    patch, centerlines = cut.patch, cut.arteries.centerlines
    if not centerlines or cut.arteries.distances[centerlines[0].nodes].min() > THROUGH:
        return None
    largest = np.where(cut.arteries.distances <= cut.arteries.distances.min() + 1, patch.spheres.radii_mm, 0).argmax()
    centre_lps, radius_mm = patch.spheres.centres_lps[largest], patch.spheres.radii_mm[largest]
    if radius_mm < DILATED * patch.spheres.radii_mm[centerlines[0].nodes[[0, -1]]].max():
        return None
    # A dilation may be much longer than a sac, so its artery is followed farther.
    nodes = (trace_arteries(patch, centre_lps).centerlines or centerlines)[0].nodes
    centres, radii_mm = patch.spheres.centres_lps[nodes], patch.spheres.radii_mm[nodes]
    middle = int(lengths(centres - centre_lps).argmin())
    arms = [_arm(centres[part], radii_mm[part]) for part in (slice(middle, None, -1), slice(middle, None))]
    (start, away_from_start, first_mm), (end, away_from_end, second_mm) = arms
    artery_mm, length = max(first_mm, second_mm), Caliper(start, end)
    if radius_mm < DILATED * artery_mm:
        return None
    axis = unit(end - start)
    # Where the artery would run midway, on the cubic that continues both of its arms.
    midway = (start + end) / 2 - (away_from_start + away_from_end) * length.length_mm / 8
    off_axis_mm = lengths(np.cross(centre_lps - midway, axis))
    is_between = all(0 < (point - start) @ axis < length.length_mm for point in (centre_lps, cut.seed.inside_lps))
    if not is_between or off_axis_mm > MOST_OFF_AXIS * (radius_mm - artery_mm):
        return None
    dome = dome_where(patch.wall, _between(cut, length))
    if len(dome.cuts) < 2:
        return None
    widest = widest_section(dome.mesh, (dome.mesh.points_lps - start) @ axis, axis)
    return Dilation(dome.closed(), longest_chord(widest), length)


def _arm(centres_lps: np.ndarray, radii_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """For spheres leading away from the seed: where the dilation ends, the artery's direction there, and its radius."""
    normal_mm = float(np.percentile(radii_mm, NORMAL_PERCENTILE))
    beyond = centres_lps[np.argmax(radii_mm <= ENDS_AT * normal_mm) :]
    onward = beyond[lengths(beyond - beyond[0]) <= 2 * normal_mm][-1]
    return beyond[0], unit(onward - beyond[0]), normal_mm


def _between(cut: Cut, length: Caliper) -> np.ndarray:
    """A field on the wall's vertices that is positive on the piece around the seed between the caliper's ends."""
    patch, centre_lps = cut.patch, cut.seed.centre_lps
    graph, axis = patch.graph, unit(length.end_lps - length.start_lps)

    def depths_mm(points_lps: np.ndarray) -> np.ndarray:
        return np.minimum((points_lps - length.start_lps) @ axis, (length.end_lps - points_lps) @ axis)

    between = (depths_mm(graph.points_lps) > 0) & ~cut.arteries.far
    piece = graph.pieces_of(between)
    chosen = piece == piece[np.where(between, lengths(graph.points_lps - centre_lps), np.inf).argmin()]
    return np.where(
        (chosen | graph.border_of(chosen))[graph.node_of], depths_mm(patch.wall.points_lps), -graph.spacing_mm
    )
