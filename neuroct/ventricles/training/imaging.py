"""Images a synthetic patient as any scanner and any later resampling might, on the network's grid."""

from dataclasses import dataclass, replace

import numpy as np

from neuroct.numerics.filters import apply_each, gaussian_matrix, linear_matrix
from neuroct.ventricles.anatomy.network import CELLS, GRID
from neuroct.ventricles.partial_volume.fraction import csf_fraction
from neuroct.ventricles.training import anatomy
from neuroct.ventricles.training.anatomy import random_field
from neuroct.ventricles.training.disease import WHITE_HU, Patient
from neuroct.ventricles.training.template import Tissue
from neuroct.volume import Volume


@dataclass(frozen=True, eq=False)
class Example:
    """`hu` is above the brain's median. The rest are fractions: `csf` and `blood` on `GRID`, the others on `CELLS`."""

    hu: np.ndarray
    csf: np.ndarray
    blood: np.ndarray
    parts: np.ndarray
    hypodense: np.ndarray
    other_csf: np.ndarray


def sharp_example(patient: Patient, rng: np.random.Generator) -> Example:
    """Before blur and noise. One patient is imaged many times."""
    lumen, tissue = patient.csf | patient.blood, patient.anatomy.tissue
    brain_hu = np.median(patient.hu[::3, ::3, ::3][np.isin(tissue[::3, ::3, ::3], (Tissue.CORTEX, Tissue.WHITE))])
    parts = np.stack([_means(lumen & (patient.anatomy.part == part), CELLS) for part in range(4)], axis=-1)
    hu, csf, blood = (_means(field, GRID) for field in (patient.hu - brain_hu, patient.csf, patient.blood))
    hu += _artefacts(hu, rng)
    other_csf = patient.holds(Tissue.OTHER_CSF) * csf_fraction(patient.hu, patient.csf_hu, WHITE_HU).clip(0, 1) * ~lumen
    return Example(hu, csf, blood, parts, _means(patient.hypodense, CELLS), _means(other_csf, CELLS))


def scanned(sharp: Example, rng: np.random.Generator) -> Example:
    """The fractions are blurred as the image is, so that they stay the fractions that it shows."""
    across = rng.choice(3, p=[0.92, 0.04, 0.04])
    slice_mm = rng.choice(
        [1.5, rng.uniform(1.5, 4), 5, rng.uniform(4, 6), rng.uniform(6, 10)], p=[0.2, 0.2, 0.3, 0.24, 0.06]
    )
    sigma_mm = rng.triangular(0.55, 0.75, 1.2)
    blurs = [gaussian_matrix(size, GRID.spacing_mm[0], round(sigma_mm, 1)) for size in GRID.shape]
    blurs[across] = _slicing(GRID.shape[across], slice_mm, rng) @ blurs[across]
    noise = apply_each(blurs, rng.random(GRID.shape, np.float32) - np.float32(0.5))
    hu, csf, blood = (
        apply_each(blurs, field) if field.any() else field for field in (sharp.hu, sharp.csf, sharp.blood)
    )
    hu += noise * np.float32(np.exp(rng.triangular(*np.log((0.6, 1.5, 6)))) / noise.std())
    example = replace(sharp, hu=hu, csf=csf, blood=blood)
    return _mirrored(example) if rng.random() < 0.5 else example


def _means(values: np.ndarray, grid: Volume) -> np.ndarray:
    matrices = [
        _boxes(fine, np.arange(size + 1) * fine / size)
        for fine, size in zip(anatomy.GRID.shape, grid.shape, strict=True)
    ]
    return apply_each(matrices, values.astype(np.float32, copy=False))


def _boxes(size: int, edges: np.ndarray) -> np.ndarray:
    """The matrix that averages a line of voxels between each two edges."""
    overlaps = np.diff(np.clip(edges[:, None] - np.arange(size), 0, 1), axis=0)
    return (overlaps / overlaps.sum(axis=1, keepdims=True)).astype(np.float32)


def _slicing(size: int, slice_mm: float, rng: np.random.Generator) -> np.ndarray:
    """Thick slices, which may have been interpolated onto other planes, and then onto the network's."""
    step = slice_mm / GRID.spacing_mm[0]
    edges = np.arange(-step * rng.uniform(0, 0.99), size + step * 0.999, step)
    slices = _boxes(size, edges)
    shift = rng.uniform(0, 0.5) * (rng.random() < 0.25)
    slices = linear_matrix(len(slices), np.arange(len(slices)) + shift) @ slices
    return linear_matrix(len(slices), (np.arange(size) + 0.5 - edges[0]) / step - 0.5 - shift) @ slices


def _artefacts(hu: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shading, beam hardening beside the skull, and streaks between the petrous bones."""
    spread = [gaussian_matrix(size, GRID.spacing_mm[0], float(rng.integers(3, 9))) for size in GRID.shape]
    cupping = apply_each(spread, (hu > 400) * np.float32(rng.uniform(0, 25)))
    low = np.linspace(2, -2, len(hu), dtype=np.float32).clip(0.15, 1)[:, None, None]
    streaks = low * rng.triangular(0, 0, 4) * random_field(rng, (6, 6, 30), GRID)
    return cupping + streaks + rng.uniform(0, 1.5) * random_field(rng, rng.uniform(12, 50), GRID) + rng.normal(0, 1.5)


def _mirrored(example: Example) -> Example:
    hu, csf, blood, parts, *dark = (field[:, :, ::-1] for field in vars(example).values())
    return Example(hu, csf, blood, parts[..., [1, 0, 2, 3]], *dark)
