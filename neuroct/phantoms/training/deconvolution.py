"""Fits the network that undoes the scanner's blur. It needs PyTorch."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from scipy import special
from torch.nn import functional

from neuroct.aneurysm.lumen.deconvolution import WALL_MM, WEIGHTS_FILE, cell_grid, in_cells, network_input
from neuroct.aneurysm.lumen.isotropic_grid import IsotropicGrid
from neuroct.aneurysm.lumen.normalisation import Background
from neuroct.numerics.filters import apply_each, blur, spline_matrix
from neuroct.numerics.unet_fitting import Parameters, Widths, first_parameters, fit, save, sparse_logits
from neuroct.phantoms.arterial_tree import course
from neuroct.phantoms.skull_base import SkullBase, any_scanner, skull_base
from neuroct.phantoms.solids import FAR_OUTSIDE_MM, balls, direction, smooth_noise
from neuroct.phantoms.training import reused
from neuroct.volume import Volume

WIDTHS = Widths(inputs=10, fine=32, middle=48, coarse=48, hidden=64, outputs=16)
STEPS, LEARNING_RATE, TIMES = 34_000, 1.5e-3, 6
REACH_MM = (9.0, 13.0)
SOFTENED = 0.35
BONE_WEIGHT, SAC_WEIGHT, MISSED_SAC_WEIGHT = 0.15, 5.0, 1.0
BLEBS = 3  # in a phantom, on average. With few, the network takes every dim bump on a carotid for its sinus
LEDGES = 1.2  # likewise. With none, it takes a clinoid process that touches a dome for a lobe


def turned(phantom: SkullBase, rng: np.random.Generator) -> Volume:
    """The anatomy with its axes in any order and direction."""
    hu, order = phantom.hu.crop(tuple(slice(None, None, way) for way in rng.choice([-1, 1], 3))), rng.permutation(3)
    return Volume(hu.voxels.transpose(order), hu.spacing_mm, hu.origin_lps, hu.axes_lps[order])


def traced(phantom: SkullBase, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The centerline points and the spheres of a tracing that misses some arteries and strays into what is none."""
    lines = [line for line in phantom.tree.courses if line[:, 3].mean() > rng.uniform(0.2, 0.7)]
    lines += [line for line in phantom.decoys if rng.random() < 0.4]
    for _ in range(rng.poisson(0.8) + (not lines)):
        start = lines[rng.integers(len(lines))] if lines else np.zeros((1, 4))
        lines.append(course(rng.choice(start)[:3], direction(rng), rng.uniform(0.5, 2), rng.uniform(3, 12), rng))
    shown = [line[rng.integers(len(line)) :] if rng.random() < 0.2 else line for line in lines if rng.random() < 0.85]
    core = np.vstack([np.empty((0, 4)), *(line + rng.normal(0, 0.15, 4) * line[:, 3:] for line in shown)])
    return core[:, :3] + rng.normal(0, 0.12, (len(core), 3)), np.vstack([line[::-4] for line in lines])


def on_grid(grid: Volume, values: np.ndarray, image: Volume) -> np.ndarray:
    """Cubic interpolation onto a grid that has the same axes in some order."""
    order = np.abs(image.axes_lps @ grid.axes_lps.T).argmax(axis=1)
    ends = grid.lps_to_index(image.ends_lps).T[order]
    matrices = [
        spline_matrix(len(values), np.linspace(start, stop, size))
        for (start, stop), size in zip(ends, image.shape, strict=True)
    ]
    return apply_each(matrices, values.transpose(order).astype(np.float32))


def scanned(phantom: SkullBase, reach_mm: tuple[float, float], rng: np.random.Generator) -> Volume:
    """A region of any scanner's image, normalised with the errors that the real levels have."""
    scanner = any_scanner(rng)
    if rng.random() < SOFTENED:  # a soft kernel on thin slices blurs more within them than across them
        along_mm, across_mm = rng.uniform(1.1, 1.5) * max(scanner.spacing_mm[0], 0.7), rng.uniform(1.2, 2.1)
        scanner = replace(scanner, fwhm_mm=(along_mm, across_mm, across_mm))
    scan = scanner.acquire(turned(phantom, rng), rng)
    grid = IsotropicGrid(scan, Background(phantom.tissue_hu + rng.normal(0, 6)))
    heights = grid.region(grid.box_around(rng.uniform(-4, 4, 3), rng.uniform(*reach_mm)))
    level = (phantom.lumen_hu - phantom.tissue_hu) * np.exp(0.05 * np.clip(rng.standard_t(4), -5, 5))
    return heights.with_voxels(heights.voxels / np.float32(level))


def losses(parameters: Parameters, rng: np.random.Generator) -> Iterator[torch.Tensor]:
    for phantom in reused(lambda rng: skull_base(rng, *rng.poisson((BLEBS, LEDGES))), TIMES, rng):
        image, (core_lps, spheres) = scanned(phantom, REACH_MM, rng), traced(phantom, rng)
        cells = cell_grid(image)
        within, beyond = (balls(cells, spheres[:, :3], spheres[:, 3] + margin_mm) for margin_mm in (1, 2))
        near = within + smooth_noise(cells, 6, rng) * 0.6 > -rng.uniform(1.5, 2.6)
        indices, features = network_input(image, core_lps, near & (beyond > FAR_OUTSIDE_MM))
        if not len(indices):
            continue
        sac_mm = on_grid(phantom.hu, phantom.tree.sacs, image)
        # A small sac has little wall, and must not count for less.
        smallness = np.exp(-4 * blur(sac_mm > 0, image.spacing_mm, 3))
        stress = 1 + SAC_WEIGHT * (sac_mm > -1.8) * smallness
        # What is more likely lumen than not falls short of a small sac's volume, so a miss there costs more.
        of_miss = 1 + MISSED_SAC_WEIGHT * (sac_mm > -0.3) * smallness**3
        depth_mm, bone = (on_grid(phantom.hu, truth, image) for truth in (phantom.tree.lumen, phantom.bone))
        depth_mm, bone, stress, of_miss = (in_cells(one)[*indices.T] for one in (depth_mm, bone, stress, of_miss))
        targets = np.hstack([special.expit(depth_mm / WALL_MM), bone.clip(0, 1)])
        weights = np.hstack([stress, np.full(bone.shape, BONE_WEIGHT)], dtype=np.float32)
        log_odds = sparse_logits(features, indices, parameters)
        of_miss = np.hstack([of_miss, np.ones(bone.shape)], dtype=np.float32)
        truth, weight, pos_weight = map(torch.from_numpy, (targets, weights, of_miss))
        loss = functional.binary_cross_entropy_with_logits
        yield loss(log_odds, truth, weight, reduction="sum", pos_weight=pos_weight) / 4000


def main() -> None:
    parameters = first_parameters(WIDTHS, -2)
    fit(parameters, losses(parameters, np.random.default_rng(0)), STEPS, LEARNING_RATE)
    save(parameters, WEIGHTS_FILE)
