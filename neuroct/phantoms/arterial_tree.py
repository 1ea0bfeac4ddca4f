"""Random arterial trees with sacs, as varied as those around the circle of Willis."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from neuroct.numerics.filters import blur
from neuroct.numerics.vectors import unit
from neuroct.phantoms.solids import FAR_OUTSIDE_MM, balls, direction, height_mm, offsets_mm, smooth_noise, smooth_union
from neuroct.volume import Volume

THINNEST_MM, MOST_BRANCHES = 0.28, 10


@dataclass(frozen=True, eq=False)
class ArterialTree:
    """Depths in the `arteries` as they would be without any sac, in the `sacs`, in the `lumen` and in the `trunk`.

    `courses` has the balls along each artery and each sac's axis, as rows of LPS and radius. The first sac, if there
    is any, lies at the origin and is about `sac_radius_mm` wide.
    """

    arteries: np.ndarray
    sacs: np.ndarray
    lumen: np.ndarray
    trunk: np.ndarray
    courses: list[np.ndarray]
    sac_radius_mm: float


@dataclass(frozen=True, eq=False)
class _Sac:
    foot_lps: np.ndarray
    outward: np.ndarray
    artery_mm: float
    radius_mm: float
    centre_lps: np.ndarray


@dataclass
class _Growth:
    rng: np.random.Generator
    reach_mm: float
    courses: list[np.ndarray] = field(default_factory=list)
    sites: list[tuple[np.ndarray, np.ndarray, float]] = field(default_factory=list)

    def artery(self, start: np.ndarray, heading: np.ndarray, radius_mm: float, length_mm: float) -> None:
        """It runs for that length, gives off side branches, and then forks or ends blind."""
        rng = self.rng
        line = course(start, heading, radius_mm, length_mm, rng)
        in_reach = np.cumprod(np.abs(line[:, :3]).max(axis=1) < self.reach_mm, dtype=bool)
        line = line[: max(in_reach.sum(), 3)]
        if radius_mm < 1:  # a funnel, or infundibulum
            line[:, 3] *= 1 + rng.exponential(0.25) * np.exp(-np.arange(len(line)) / rng.uniform(3, 9))
        self.courses.append(line)
        if in_reach.all() and self.has_room(radius_mm) and rng.random() < 0.5 + radius_mm / 2.5:
            self.fork(line[-1, :3], unit(line[-1, :3] - line[-2, :3]), line[-1, 3])
        for at in rng.integers(1, len(line) - 1, rng.poisson(len(line) * radius_mm / 45) + 1):
            along, bend = unit(line[at + 1, :3] - line[at, :3]), 2 * line[at, :3] - line[at + 1, :3] - line[at - 1, :3]
            outward = unit(np.cross(along, np.cross(rng.uniform(-1, 1.5) * unit(bend) + direction(rng), along)))
            if at < len(line) - 8:
                self.sites.append((line[at, :3], outward, line[at, 3]))
            if rng.random() < 0.5 and self.has_room(radius_mm):
                side = outward + rng.uniform(-0.6, 1.3) * along + 0.6 * np.cross(along, outward) * rng.normal()
                self.branch(line[at, :3], side, radius_mm * rng.uniform(0.15, 0.6))

    def fork(self, point: np.ndarray, along: np.ndarray, radius_mm: float) -> None:
        """Sacs arise where the flow meets the wall between the branches, most of all where those part widely."""
        rng = self.rng
        side, angles = unit(np.cross(along, direction(rng))), np.radians(rng.uniform(20, 115, 2))
        for way, angle, least in zip((side, -side), angles, (0.65, 0.35), strict=True):
            heading = np.cos(angle) * along + np.sin(angle) * way + 0.3 * direction(rng)
            self.branch(point, heading, radius_mm * rng.uniform(least, 0.95))
        if rng.random() < 0.3:
            self.branch(point - rng.uniform(0, 2) * along, np.cross(along, side), radius_mm * rng.uniform(0.3, 0.75))
        self.courses.append(np.r_[point, radius_mm * rng.uniform(0.9, 1.2)][None])
        between = (angles[0] - angles[1]) / 2
        apex = unit(np.cos(between) * along + np.sin(between) * side + 0.45 * direction(rng))
        self.sites += [(point, apex, radius_mm)] * (3 if angles.sum() > 2 else 1)

    def branch(self, start: np.ndarray, heading: np.ndarray, radius_mm: float) -> None:
        if radius_mm > THINNEST_MM:
            length_mm = self.rng.uniform(3, 24) + 3 * radius_mm if self.has_room(radius_mm) else 2 * self.reach_mm
            self.artery(start, heading, radius_mm, length_mm)

    def has_room(self, radius_mm: float) -> bool:
        return len(self.courses) < MOST_BRANCHES * (0.5 + radius_mm)

    def sac(self, radius_mm: float, within_mm: float, others: list[_Sac]) -> _Sac | None:
        """At a site where no artery would run through its middle. It is smaller if there is no room."""
        rng, spheres = self.rng, np.vstack(self.courses)
        for attempt in range(30 if self.sites else 0):
            foot, outward, artery_mm = self.sites[rng.integers(len(self.sites))]
            size_mm = max(min(radius_mm * 0.985**attempt, 1.5 + 7 * artery_mm), 0.7, 0.36 * artery_mm)
            centre = foot + outward * (artery_mm * rng.uniform(0.75, 1) + size_mm * rng.uniform(0.05, 1.05))
            centre += size_mm * rng.uniform(0, 0.55) * np.cross(outward, direction(rng))
            dome = centre + 0.35 * size_mm * outward
            is_free = (np.linalg.norm(spheres[:, :3] - dome, axis=1) - 0.7 * spheres[:, 3]).min() > 0.5 * size_mm
            is_apart = all(np.linalg.norm(one.centre_lps - centre) > 1.6 * (one.radius_mm + size_mm) for one in others)
            if is_free and is_apart and artery_mm > 0.5 and np.abs(foot).max() < within_mm:
                return _Sac(foot, outward, artery_mm, size_mm, centre)
        return None


def arterial_tree(grid: Volume, trunk_mm: float, sac_count: int, rng: np.random.Generator) -> ArterialTree:
    """In a cube around the origin, from a trunk of that radius. Other arteries pass by, and some touch a dome."""
    half_mm = float(grid.ends_lps[1].max())
    growth, heading = _Growth(rng, half_mm + 7), direction(rng)
    growth.artery(np.zeros(3), heading, trunk_mm, rng.uniform(2, 8) if trunk_mm < 1.7 else rng.uniform(2, 30))
    growth.artery(np.zeros(3), -heading, trunk_mm, 3 * half_mm)
    sacs: list[_Sac] = []
    for number in range(sac_count):
        radius_mm = 0.7 + (13 * rng.beta(1.4, 6) if number == 0 else 6 * rng.beta(1.2, 3.5))
        sacs += filter(None, [growth.sac(radius_mm, half_mm - 4 if sacs else 9, sacs)])
    shift = np.r_[sacs[0].centre_lps if sacs else np.zeros(3), 0]
    moved = Volume(grid.voxels, grid.spacing_mm, grid.origin_lps + shift[:3], grid.axes_lps)

    passing = [passing_course(shift[:3], half_mm, 0.35 + 2 * rng.beta(1, 3), rng) for _ in range(rng.poisson(1.3))]
    passing += [_touching_course(sac, rng) for sac in sacs if rng.random() < 0.3]
    unevenness = rng.uniform(0.02, 0.1) * smooth_noise(grid, rng.uniform(2.5, 5), rng)
    trunk, branches, others = (
        balls(moved, *np.hsplit(np.vstack([np.empty((0, 4)), *lines]), [3])) + unevenness
        for lines in ([line for line in growth.courses if line[0, 3] > 0.8 * trunk_mm], growth.courses, passing)
    )
    domes = np.max([grid.voxels, *(_dome(moved, sac, rng) for sac in sacs)], axis=0) + unevenness
    fillet_mm = np.full(grid.shape, 0.05, np.float32)
    for sac in sacs:
        from_neck = sum(offset**2 for offset in offsets_mm(moved, sac.foot_lps + sac.artery_mm * sac.outward))
        fillet_mm = fillet_mm + rng.uniform(0.2, 2) * np.exp(-from_neck / np.float32(1.5 + sac.radius_mm) ** 2)
    lumen = np.maximum(smooth_union(branches, domes, fillet_mm), others)
    lumen = np.maximum(lumen, blur(lumen, grid.spacing_mm, rng.uniform(0.3, 0.8)))  # which rounds the creases
    axes = [np.c_[np.linspace(sac.foot_lps, sac.centre_lps, 12), np.linspace(1, sac.radius_mm, 12)] for sac in sacs]
    courses = [line - shift for line in (*growth.courses, *passing, *axes)]
    return ArterialTree(np.maximum(branches, others), domes, lumen, trunk, courses, sacs[0].radius_mm if sacs else 2)


def course(
    start: np.ndarray, heading: np.ndarray, radius_mm: float, length_mm: float, rng: np.random.Generator
) -> np.ndarray:
    """The balls of a tube that winds, as tightly as a siphon at times, and whose width wavers."""
    step_mm = 0.15 + 0.25 * radius_mm
    along_mm = np.arange(0, length_mm + 3 * step_mm, step_mm)
    knots_mm = np.arange(0, along_mm[-1] + 9, rng.uniform(3, 8))
    *bends, swell = (np.interp(along_mm, knots_mm, values) for values in rng.standard_normal((4, len(knots_mm))))
    turns = np.transpose(bends) * rng.uniform(0.04, 0.26)
    if radius_mm > 1.6 and rng.random() < 0.4:  # a siphon's hairpin
        turns += np.outer(along_mm < rng.uniform(4, 9), unit(np.cross(heading, direction(rng)))) / 4
        turns -= np.outer((along_mm > 3) & (along_mm < 13), unit(heading)) / 4
    turns /= np.maximum(np.linalg.norm(turns, axis=1, keepdims=True) * radius_mm / 0.75, 1)
    headings = [unit(heading)]
    for turn in step_mm * turns[1:]:
        headings.append(unit(headings[-1] + turn))
    radii_mm = radius_mm * np.linspace(1, rng.uniform(0.75, 1.1), len(turns)) * (1 + rng.uniform(0.02, 0.1) * swell)
    return np.c_[start + step_mm * (np.cumsum(headings, axis=0) - headings[0]), radii_mm]


def passing_course(centre: np.ndarray, half_mm: float, radius_mm: float, rng: np.random.Generator) -> np.ndarray:
    start, heading = centre + 0.7 * rng.uniform(-half_mm, half_mm, 3), direction(rng)
    return np.vstack([course(start, sign * heading, radius_mm, 1.7 * half_mm, rng) for sign in (1, -1)])


def _touching_course(sac: _Sac, rng: np.random.Generator) -> np.ndarray:
    radius_mm, side = 0.35 + 1.8 * rng.beta(1, 3), unit(direction(rng) + 0.4 * sac.outward)
    start = sac.centre_lps + side * (sac.radius_mm * rng.uniform(1, 1.25) + radius_mm + rng.uniform(-0.2, 0.5))
    heading = np.cross(side, direction(rng))
    return np.vstack([course(start, sign * heading, radius_mm, rng.uniform(7, 35), rng) for sign in (1, -1)])


def _dome(grid: Volume, sac: _Sac, rng: np.random.Generator) -> np.ndarray:
    """An uneven berry or finger, with lobes and blebs. Its base is flat where it would swallow its artery."""
    size_mm, depth_mm = sac.radius_mm, np.full(grid.shape, FAR_OUTSIDE_MM, np.float32)
    part = grid.crop(box := grid.box_around(sac.centre_lps, 3.5 * size_mm + 3))
    if min(part.shape) < 2:
        return depth_mm
    body = part.with_voxels((_finger if rng.random() < 0.65 - size_mm / 6 else _berry)(part, sac, rng))
    for _ in range(rng.poisson(0.9)):
        ray = sac.centre_lps + np.outer(np.arange(0, 2.5 * size_mm, 0.1), unit(direction(rng) + 0.7 * sac.outward))
        lobe_mm = max(size_mm * rng.uniform(0.25, 0.8), 0.6)
        lobe = ray[np.abs(body.sample(ray) - lobe_mm * rng.uniform(-0.65, 0.7)).argmin()]
        body = part.with_voxels(smooth_union(body.voxels, balls(part, lobe, lobe_mm), rng.uniform(0.1, 1) * lobe_mm))
    uneven = body.voxels + size_mm * rng.uniform(0, 0.11) * smooth_noise(part, 1.2 * size_mm, rng)
    above_mm = height_mm(part, sac.foot_lps + rng.uniform(-0.3, 0.8) * sac.artery_mm * sac.outward, sac.outward)
    depth_mm[box] = np.maximum(-smooth_union(-uneven, -above_mm, size_mm * rng.uniform(0.1, 0.7)), FAR_OUTSIDE_MM)
    return depth_mm


def _berry(grid: Volume, sac: _Sac, rng: np.random.Generator) -> np.ndarray:
    """An ellipsoid on a short stalk."""
    size_mm, long_axis = sac.radius_mm, unit(sac.outward + rng.uniform(0, 1.3) * direction(rng))
    axes = Rotation.align_vectors([(1, 0, 0), (0, 1, 0)], [long_axis, direction(rng)], (np.inf, 1))[0].as_matrix()
    semi_axes_mm = size_mm * np.exp(np.clip(rng.normal((0.12, 0, -0.05), (0.22, 0.13, 0.13)), -0.35, 0.6))
    centre = sac.centre_lps + long_axis * (semi_axes_mm[0] - size_mm) * 0.8
    scaled = [height_mm(grid, centre, axis) for axis in axes / semi_axes_mm[:, None]]
    body = (1 - np.sqrt(sum(along**2 for along in scaled))) * np.float32(size_mm)
    stalk_mm = min(size_mm * rng.uniform(0.5, 1.1), sac.artery_mm * rng.uniform(0.7, 1.3))
    stalk = balls(grid, np.linspace(sac.foot_lps, centre, 8), np.linspace(stalk_mm, size_mm * rng.uniform(0.5, 0.9), 8))
    return smooth_union(body, stalk, 0.2)


def _finger(grid: Volume, sac: _Sac, rng: np.random.Generator) -> np.ndarray:
    """A bent tube or a cone, with hardly any waist."""
    size_mm, heading = sac.radius_mm, unit(sac.centre_lps - sac.foot_lps)
    base = sac.foot_lps + 0.7 * sac.artery_mm * heading
    tip = sac.centre_lps + size_mm * rng.uniform(0.1, 2) * unit(heading + 0.8 * rng.random() * direction(rng))
    radii_mm = min(size_mm * rng.uniform(0.7, 1.6), sac.artery_mm + 1.3), size_mm, size_mm * rng.uniform(0.55, 1.05)
    knots = np.c_[[base, sac.centre_lps, tip], radii_mm]
    line = np.vstack([np.linspace(knots[0], knots[1], 6), np.linspace(knots[1], knots[2], 10)])
    return balls(grid, line[:, :3], line[:, 3])
