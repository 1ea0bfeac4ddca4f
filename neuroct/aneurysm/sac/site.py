"""Everything known about the wall around a click before any neck is cut."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.arteries import Route, routes_from_trunk
from neuroct.aneurysm.sac.balls import Balls, inscribed_radii_mm
from neuroct.aneurysm.sac.net import Net, net_of
from neuroct.aneurysm.sac.outlets import beyond_seed_mm, outlets_of, surely_artery
from neuroct.aneurysm.sac.seed import Seed
from neuroct.aneurysm.sac.wall import subdivided, wall_around
from neuroct.mesh import Mesh

REACH_RADII, REACH_MARGIN_MM = 3.0, 6.0
CELLS_PER_RADIUS, FINEST_CELL_MM = 6.0, 0.4
LONGEST_EDGE_CELLS = 3.0
ROUGHNESS_SPACINGS = 0.7


@dataclass(frozen=True, eq=False)
class Site:
    """`balls` and `far` (surely artery) have one entry for each node of `net`."""

    seed: Seed
    wall: Mesh
    net: Net
    balls: Balls
    far: np.ndarray
    routes: list[Route]


def site_around(lumen: Mesh, seed: Seed) -> Site:
    cell_mm = max(seed.radius_mm / CELLS_PER_RADIUS, FINEST_CELL_MM)
    wall = wall_around(lumen, seed.centre_lps, REACH_RADII * seed.radius_mm + REACH_MARGIN_MM)
    wall = subdivided(wall, LONGEST_EDGE_CELLS * cell_mm)
    net = net_of(wall, cell_mm)
    points, normals = net.points_lps, net.smooth_normals
    radii_mm = inscribed_radii_mm(points, normals, points, ROUGHNESS_SPACINGS * net.spacing_mm)
    balls = Balls(points - normals * radii_mm[:, None], radii_mm)
    far = surely_artery(net, balls, seed)
    routes = routes_from_trunk(net, balls, outlets_of(net, balls, far), far, beyond_seed_mm(balls, seed))
    return Site(seed, wall, net, balls, far, routes)
