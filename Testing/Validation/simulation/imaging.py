"""Placing anatomy in a scanner, and the scanner's noise."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from neuroct.volume import Box, Volume

AIR_HU = -1000.0


def seeded(*names: object) -> np.random.Generator:
    """The same numbers for the same case on every machine, whatever other cases are run."""
    return np.random.default_rng(zlib.crc32(repr(names).encode()))


def read_volume(path: Path) -> Volume:
    image = sitk.DICOMOrient(sitk.ReadImage(path), "LPS")
    axes_lps = np.reshape(image.GetDirection(), (3, 3)).T[::-1]
    return Volume(
        sitk.GetArrayFromImage(image), np.array(image.GetSpacing()[::-1]), np.array(image.GetOrigin()), axes_lps
    )


def axial_grid(centre_lps: np.ndarray, shape: tuple[int, ...], spacing_mm: np.ndarray) -> Volume:
    origin_lps = centre_lps - (np.subtract(shape, 1) * spacing_mm / 2)[::-1]
    return Volume(np.broadcast_to(np.uint8(0), shape), np.asarray(spacing_mm, float), origin_lps)


def centre_of(labels: Volume, mask: np.ndarray) -> np.ndarray:
    return labels.index_to_lps(np.argwhere(mask).mean(axis=0))


def moved(volume: Volume, turn: np.ndarray, source_lps: np.ndarray, target_lps: np.ndarray) -> Volume:
    """Turned about `source_lps`, which then goes to `target_lps`."""
    origin_lps = turn @ (volume.origin_lps - source_lps) + target_lps
    return replace(volume, origin_lps=origin_lps, axes_lps=volume.axes_lps @ turn.T)


def box_over(grid: Volume, other: Volume) -> Box:
    """The part of the grid that the other volume reaches."""
    return grid.box_around(other.index_to_lps(np.argwhere(np.ones((2, 2, 2))) * other.shape))


def resampled(source: Volume, grid: Volume, outside: float = 0.0, nearest: bool = False) -> np.ndarray:
    image = sitk.GetImageFromArray(source.voxels.astype(np.float32, copy=False))
    image.SetSpacing(source.spacing_mm[::-1])
    image.SetOrigin(source.origin_lps)
    image.SetDirection(source.axes_lps[::-1].T.ravel())
    result = sitk.Resample(
        image,
        size=grid.shape[::-1],
        interpolator=sitk.sitkNearestNeighbor if nearest else sitk.sitkLinear,
        outputOrigin=grid.origin_lps.tolist(),
        outputSpacing=grid.spacing_mm[::-1].tolist(),
        outputDirection=grid.axes_lps[::-1].T.ravel().tolist(),
        defaultPixelValue=outside,
    )
    return sitk.GetArrayFromImage(result)


def with_noise(hu: np.ndarray, sd_hu: float, rng: np.random.Generator) -> np.ndarray:
    """Filtered back projection leaves noise with a grain and with little power at low frequencies."""
    scan, previous = np.empty(hu.shape, np.int16), rng.standard_normal(hu.shape[1:], np.float32)
    for index, plane in enumerate(hu):
        fresh = rng.standard_normal(plane.shape, np.float32)
        grain = ndimage.gaussian_filter(fresh + 0.3 * previous, 0.8)  # neighbouring slices share some rays
        noise, previous = grain - 0.5 * ndimage.uniform_filter(grain, 7), fresh
        scan[index] = np.rint(plane + noise * (sd_hu / noise.std()))
    return scan
