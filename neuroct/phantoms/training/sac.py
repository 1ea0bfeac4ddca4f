"""Fits the network that tells a sac's wall from an artery's. It needs PyTorch."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch.nn import functional

from neuroct.aneurysm.sac.network import WEIGHTS_FILE, wall_cells
from neuroct.numerics.filters import blur
from neuroct.numerics.surfaces import surface_around
from neuroct.numerics.triangles import area_vectors
from neuroct.numerics.unet_fitting import Parameters, Widths, first_parameters, fit, save, sparse_logits
from neuroct.numerics.vectors import lengths, unit
from neuroct.phantoms.arterial_tree import ArterialTree, arterial_tree, course
from neuroct.phantoms.solids import balls, direction, empty_cube, share_inside, smooth_noise
from neuroct.phantoms.training import reused
from neuroct.volume import Volume

WIDTHS = Widths(inputs=16, fine=32, middle=48, coarse=64, hidden=32, outputs=4)
STEPS, LEARNING_RATE, WALLS_PER_STEP, TIMES = 25_000, 1.5e-3, 2, 6
NECK_MM = 0.15  # how sharply the truth changes from artery to sac


class Wall(NamedTuple):
    """One row for each triangle."""

    points_mm: np.ndarray
    area_vectors: np.ndarray
    in_sac: np.ndarray
    weights: np.ndarray


def fused_arteries(tree: ArterialTree, grid: Volume, rng: np.random.Generator) -> np.ndarray:
    """The depth in twigs that leave a sac, and in arteries that lie so close to one that blur joins them to it."""
    wall_lps = grid.index_to_lps(np.argwhere((np.abs(tree.sacs) < 0.15) & (tree.arteries < -0.5)))
    lines = [np.empty((0, 4))]
    for point in rng.permutation(wall_lps)[: rng.poisson(1.2)]:
        sacs = grid.with_voxels(tree.sacs)
        outward = unit(sacs.sample(point - 0.5 * np.eye(3)) - sacs.sample(point + 0.5 * np.eye(3)))
        along = unit(np.cross(outward, direction(rng)))
        if rng.random() < 0.6:
            heading = outward * rng.uniform(0.3, 2) + along
            lines.append(course(point, heading, rng.uniform(0.4, 0.9), rng.uniform(2, 25), rng))
        else:
            radius_mm = rng.uniform(0.5, 2.2)
            start = point + outward * (radius_mm - rng.uniform(0, 0.5))
            lines += [course(start, sign * along, radius_mm, 40, rng) for sign in (1, -1)]
    return balls(grid, *np.hsplit(np.vstack(lines), [3]))


def draw_wall(rng: np.random.Generator) -> Wall:
    """Half are marred as a segmentation mars them: thin arteries break off, close ones merge, and others leak."""
    step_mm = rng.uniform(0.36, 0.52)
    grid = empty_cube(80 * step_mm, step_mm)
    tree = arterial_tree(grid, rng.uniform(0.9, 2.9), int(rng.integers(1, 8)), rng)
    fused = fused_arteries(tree, grid, rng)
    depth_mm = np.maximum(tree.lumen, fused)
    if rng.random() < 0.3:
        leaks_mm = rng.uniform(0.4, 1) * (smooth_noise(grid, rng.uniform(3, 7), rng) - rng.uniform(0.3, 1.8))
        depth_mm = np.maximum(depth_mm, tree.trunk + np.minimum(leaks_mm, rng.uniform(0.3, 1)))
    if rng.random() < 0.55:
        seen = blur(share_inside(depth_mm, grid), grid.spacing_mm, rng.uniform(0.15, 0.6) * rng.uniform(0.8, 1.3, 3))
        depth_mm = seen - rng.uniform(0.36, 0.5) + rng.uniform(0, 0.06) * smooth_noise(grid, rng.uniform(1, 3), rng)
    mesh = surface_around(grid.with_voxels(depth_mm), 0)
    points_mm = mesh.points_lps[mesh.triangles].mean(axis=1)
    lead_mm = grid.with_voxels(tree.sacs - np.maximum(tree.arteries, fused)).sample(points_mm)
    in_sac = np.clip(0.5 + lead_mm / (4 * NECK_MM), 0, 1)
    # A small sac has little wall, and must not count for less.
    crowding = grid.with_voxels(blur(tree.sacs > 0, grid.spacing_mm, 3)).sample(points_mm)
    weights = 1 + 2 * (grid.with_voxels(tree.sacs).sample(points_mm) > -1.5) * np.exp(-8 * crowding)
    return Wall(*(one.astype(np.float32) for one in (points_mm, area_vectors(mesh), in_sac, weights)))


def loss_of(wall: Wall, parameters: Parameters, rng: np.random.Generator) -> torch.Tensor:
    """The wall is turned, stretched and cut open, so that no two steps see the same."""
    kept = lengths(wall.points_mm - 5 * rng.random() * direction(rng)) < rng.uniform(11, 25)
    if rng.random() < 0.2:
        kept &= wall.points_mm @ direction(rng) < rng.uniform(3, 12)
    kept &= rng.random(len(kept)) < (density := min(rng.uniform(0.35, 1.6), 1))  # as in a coarser mesh
    points_mm, vectors, in_sac, weights = (one[kept] if kept.any() else one for one in wall)
    first, second = Rotation.random(2, rng=rng).as_matrix()
    matrix = first * np.exp(rng.normal(0, 0.1, 3) + rng.uniform(-0.35, 0.35)) @ second
    turned = np.linalg.inv(matrix).T * np.linalg.det(matrix)
    cells = wall_cells(points_mm @ matrix + rng.uniform(0, 4, 3), vectors @ turned / density)
    factors = sparse_logits(cells.features, cells.indices, parameters).index_select(0, torch.from_numpy(cells.rows))
    log_odds, counts = (
        (factors * torch.from_numpy(cells.terms)).sum(dim=1),
        torch.from_numpy(weights * lengths(vectors) / density),
    )
    return (
        functional.binary_cross_entropy_with_logits(log_odds, torch.from_numpy(in_sac), counts, reduction="sum") / 100
    )


def main() -> None:
    rng, parameters = np.random.default_rng(0), first_parameters(WIDTHS, 0)
    walls = reused(draw_wall, TIMES, rng)
    steps = ([loss_of(next(walls), parameters, rng) for _ in range(WALLS_PER_STEP)] for _ in range(STEPS))
    fit(parameters, (torch.stack(losses).mean() for losses in steps), STEPS, LEARNING_RATE)
    save(parameters, WEIGHTS_FILE)
