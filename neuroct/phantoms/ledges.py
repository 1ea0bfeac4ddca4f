"""Thin ledges of bone whose rim touches the lumen, as the dorsum sellae does. Blur leaves them as dim as a lobe."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neuroct.numerics.filters import blur
from neuroct.numerics.vectors import unit
from neuroct.phantoms.arterial_tree import ArterialTree
from neuroct.phantoms.solids import direction, height_mm, share_inside, smooth_noise, wall_sites
from neuroct.volume import Volume


@dataclass(frozen=True, eq=False)
class Ledge:
    """`brightness` is in units of the lumen's. The `rim` is a course, which a tracing may take for an artery."""

    depth_mm: np.ndarray
    brightness: np.ndarray
    rim: np.ndarray


def ledges(tree: ArterialTree, grid: Volume, count: int, rng: np.random.Generator) -> Iterator[Ledge]:
    """Most touch a sac, if there is one."""
    for _ in range(count):
        part_mm = tree.sacs if tree.sacs.max() > 0 and rng.random() < 0.7 else tree.lumen
        for foot, outward in wall_sites(grid.with_voxels(tree.lumen), part_mm, 1, rng):
            yield _ledge(grid, foot + rng.uniform(-0.8, 0.8) * outward, unit(outward + direction(rng)), rng)


def _ledge(grid: Volume, tip_lps: np.ndarray, along: np.ndarray, rng: np.random.Generator) -> Ledge:
    """A wedge with a parabolic rim. It grows thicker and denser away from its tip, and may be hollow."""
    across = unit(np.cross(along, direction(rng)))
    ahead, aside, above = (height_mm(grid, tip_lps, axis) for axis in (along, across, np.cross(along, across)))
    bend_per_mm = np.exp(rng.uniform(-3.5, -0.5))
    from_rim = (ahead - bend_per_mm * aside**2) / np.hypot(1, 2 * bend_per_mm * aside)
    half_mm = np.minimum(rng.uniform(0.5, 1.3) + rng.uniform(0, 0.25) * from_rim, 2.5)
    depth_mm = np.minimum(from_rim, half_mm - np.abs(above + 0.6 * smooth_noise(grid, 8, rng)))
    depth_mm = np.minimum(depth_mm, rng.uniform(7, 20) - ahead) + 0.2 * smooth_noise(grid, 3, rng)
    density = rng.uniform(0.6, 1.3) * (1 + rng.uniform(0, 0.15) * from_rim.clip(0, 8))
    density *= np.exp(rng.uniform(0.1, 0.35) * smooth_noise(grid, 3.5, rng))
    share = share_inside(depth_mm, grid) - rng.uniform(0, 0.9) * share_inside(depth_mm - 0.9, grid)
    left_mm, right_mm = np.sort(rng.uniform(-1, 1, 2)) * min(8, np.sqrt(8 / bend_per_mm))
    sides_mm = np.linspace(left_mm, right_mm, 24)
    rim_lps = tip_lps + np.outer(sides_mm, across) + np.outer(bend_per_mm * sides_mm**2 + 0.9, along)
    brightness = blur(share * density, grid.spacing_mm, rng.uniform(0.2, 0.7))
    return Ledge(depth_mm, brightness, np.c_[rim_lps, np.full(len(rim_lps), 0.8)])
