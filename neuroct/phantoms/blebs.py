"""Sacs of 1 to 3 mm, which blur leaves no brighter than a vein."""

from dataclasses import replace

import numpy as np

from neuroct.numerics.vectors import unit
from neuroct.phantoms.arterial_tree import ArterialTree
from neuroct.phantoms.solids import balls, direction, smooth_union, wall_sites
from neuroct.volume import Volume


def with_blebs(tree: ArterialTree, grid: Volume, count: int, rng: np.random.Generator) -> ArterialTree:
    """On the trunk and on the domes, where they are the most easily lost in the blur of a thick neighbour."""
    spheres = [np.empty((0, 4))]
    for foot, outward in wall_sites(grid.with_voxels(tree.lumen), np.maximum(tree.trunk, tree.sacs), count, rng):
        radius_mm = rng.uniform(0.6, 1.4)
        middle = foot + radius_mm * rng.uniform(0, 0.9) * outward
        tip = middle + rng.uniform(0, 1.6) * unit(0.7 * outward + direction(rng))
        knots = np.c_[[foot, middle, tip], radius_mm * np.array([rng.uniform(0.6, 1.2), 1, rng.uniform(0.6, 1.05)])]
        spheres += [np.linspace(knots[0], knots[1], 3), np.linspace(knots[1], knots[2], 5)]
    blebs = balls(grid, *np.hsplit(np.vstack(spheres), [3]))
    return replace(
        tree, sacs=np.maximum(tree.sacs, blebs), lumen=smooth_union(tree.lumen, blebs, rng.uniform(0.1, 0.8))
    )
