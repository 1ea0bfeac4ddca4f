"""A dilation of the whole artery, which has a diameter and a length but no neck."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.closing import dome_where
from neuroct.aneurysm.sac.shape import widest_section
from neuroct.aneurysm.sac.site import Site
from neuroct.aneurysm.sac.triangles import lengths, unit
from neuroct.caliper import Caliper
from neuroct.mesh import Mesh

DILATED = 1.5  # the usual definition: half as wide again as the artery on either side
ENDS_AT = 1.1  # the dilation ends where the artery is back within a tenth of its own size
MOST_OFF_AXIS = 0.6  # 0 is a spindle; at 1 one wall runs straight on, as under a broad sac


@dataclass(frozen=True, eq=False)
class Dilation:
    segment: Mesh
    diameter: Caliper
    length: Caliper


def dilation_at(site: Site) -> Dilation | None:
    """The seed ball is a dilation if the main artery runs in at one side of it and out at the other."""
    if not site.routes:
        return None
    nodes, seed = site.routes[0].nodes, site.seed
    centres, radii_mm = site.balls.centres_lps[nodes], site.balls.radii_mm[nodes]
    middle = int(lengths(centres - seed.centre_lps).argmin())
    halves = np.arange(middle, -1, -1), np.arange(middle, len(nodes))
    normal_mm = [np.percentile(radii_mm[half], 20) for half in halves]
    if seed.radius_mm < DILATED * max(normal_mm):
        return None
    ends = np.array(
        [
            centres[half[np.argmax(radii_mm[half] <= ENDS_AT * size)]]
            for half, size in zip(halves, normal_mm, strict=True)
        ]
    )
    axis, length = unit(ends[1] - ends[0]), Caliper(ends[0], ends[1])
    offset = seed.centre_lps - ends[0]
    off_axis_mm = lengths(np.cross(offset, axis))
    if off_axis_mm > MOST_OFF_AXIS * (seed.radius_mm - max(normal_mm)) or not 0 < offset @ axis < length.length_mm:
        return None
    dome = dome_where(site.wall, _between(site, ends, axis))
    if len(dome.cuts) < 2:
        return None
    return Dilation(dome.closed(), widest_section(dome.mesh, (dome.mesh.points_lps - ends[0]) @ axis, axis), length)


def _between(site: Site, ends_lps: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """A field on the wall's vertices that is positive on the piece around the seed between two planes."""

    def depth_mm(points_lps: np.ndarray) -> np.ndarray:
        return np.minimum((points_lps - ends_lps[0]) @ axis, (ends_lps[1] - points_lps) @ axis)

    net = site.net
    between = (depth_mm(net.points_lps) > 0) & ~site.far
    piece = net.pieces_of(between)
    chosen = piece == piece[np.where(between, lengths(net.points_lps - site.seed.centre_lps), np.inf).argmin()]
    return np.where((chosen | net.border_of(chosen))[net.node_of], depth_mm(site.wall.points_lps), -net.spacing_mm)
