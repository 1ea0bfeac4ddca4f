"""From a click to the largest sphere around it, which sets the place and the scale of everything else."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.inscribed_spheres import InscribedSpheres, inscribed_spheres
from neuroct.aneurysm.sac.wall import subdivided, wall_around
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.numerics.triangles import point_normals
from neuroct.numerics.vectors import lengths

FARTHEST_CLICK_MM = 2.0
SMALLEST_LUMEN_MM = 1.0
FIRST_REACH_MM = 4.0
EDGES_PER_REACH, ROUGHNESS_PER_REACH = 3, 1 / 20
SAMPLES = 500
CLIMBS = 3


@dataclass(frozen=True, eq=False)
class Seed:
    """`inside_lps` is the click, moved off the wall. The rest says where the sac is taken to be, and how large."""

    inside_lps: np.ndarray
    centre_lps: np.ndarray
    radius_mm: float


def seed_at(lumen: Mesh, click_lps: np.ndarray) -> Seed:
    """Found on a sample of the wall nearby, which widens until it holds the whole sphere."""
    if not len(lumen.triangles):
        raise InputError("The lumen surface is empty. Give a mesh or a mask of the vessels.")
    if click_lps.shape != (3,) or not np.isfinite(click_lps).all():
        raise InputError("A click must be three numbers: its position in LPS millimetres.")
    distances = lengths(lumen.points_lps - click_lps)[lumen.triangles[:, 0]]
    if np.ptp(distances) < SMALLEST_LUMEN_MM and np.ptp(lumen.points_lps, axis=0).max() < SMALLEST_LUMEN_MM:
        raise InputError(f"The lumen surface is under {SMALLEST_LUMEN_MM:g} mm across. Save it in millimetres.")
    reach_mm = FIRST_REACH_MM + 2 * distances.min()
    while True:
        seed = _seed_within(lumen, click_lps, reach_mm)
        needed_mm = lengths(seed.centre_lps - click_lps) + 1.5 * seed.radius_mm
        if needed_mm < reach_mm or reach_mm > distances.max():
            return seed
        reach_mm *= 2


def _seed_within(lumen: Mesh, click_lps: np.ndarray, reach_mm: float) -> Seed:
    wall = subdivided(wall_around(lumen, click_lps, reach_mm), reach_mm / EDGES_PER_REACH)
    points, normals = wall.points_lps, point_normals(wall)
    distances = lengths(points - click_lps)
    nearest = distances.argmin()
    height_mm = (click_lps - points[nearest]) @ normals[nearest]
    # The nearest vertex may lie somewhat to the side of the wall's nearest point.
    if height_mm > FARTHEST_CLICK_MM or (height_mm > 0 and distances[nearest] > 1.5 * FARTHEST_CLICK_MM):
        raise InputError(f"The click is {distances[nearest]:.1f} mm outside the vessels. Click inside the sac.")
    sample = np.r_[nearest, np.random.default_rng(0).permutation(len(points))[:SAMPLES]]
    spheres = inscribed_spheres(points[sample], normals[sample], ROUGHNESS_PER_REACH * reach_mm)
    depth_mm = spheres.radii_mm[0] / 2
    return _seed_among(spheres, click_lps if -height_mm > depth_mm else points[nearest] - normals[nearest] * depth_mm)


def _seed_among(spheres: InscribedSpheres, inside_lps: np.ndarray) -> Seed:
    """Climb from the point to the largest sphere that holds it, and from that sphere's centre to the next."""
    centre_lps = inside_lps
    for _ in range(CLIMBS):
        gaps_mm = spheres.gaps_mm(centre_lps[None])[:, 0]
        sphere = np.where(gaps_mm < 0, spheres.radii_mm, -gaps_mm).argmax()
        centre_lps = spheres.centres_lps[sphere]
    return Seed(inside_lps, centre_lps, float(spheres.radii_mm[sphere]))
