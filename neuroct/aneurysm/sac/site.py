"""Everything known about the wall around a click before any neck is cut."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.arteries import Route, routes_between_outlets
from neuroct.aneurysm.sac.balls import Balls, inscribed_radii_mm
from neuroct.aneurysm.sac.net import Net, net_of
from neuroct.aneurysm.sac.seed import Seed
from neuroct.aneurysm.sac.triangles import unit
from neuroct.aneurysm.sac.wall import subdivided, wall_around
from neuroct.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Site:
    seed: Seed
    wall: Mesh
    net: Net
    balls: Balls
    routes: list[Route]
    far: np.ndarray
    wall_sd_mm: float


def site_around(lumen: Mesh, seed: Seed, wall_sd_mm: float) -> Site:
    cell_mm = max(seed.radius_mm / 6, 0.4)
    wall = subdivided(wall_around(lumen, seed.centre_lps, 3 * seed.radius_mm + 6), 3 * cell_mm)
    net = net_of(wall, cell_mm)
    normals = unit(net.smoothed(net.normals))
    radii = inscribed_radii_mm(net.points_lps, normals, net.points_lps, net.spacing_mm * 0.7)
    balls = Balls(net.points_lps - normals * radii[:, None], radii)
    return Site(seed, wall, net, balls, *routes_between_outlets(net, balls, seed), wall_sd_mm)
