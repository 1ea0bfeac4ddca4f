"""Gives a head its CT numbers, and at random the things that lie in and beside sick ventricles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from neuroct.ventricles.training.anatomy import GRID, Anatomy, X, Y, Z, random_field
from neuroct.ventricles.training.template import Tissue

WHITE_HU = 30.0
HYPODENSE_BELOW_WHITE_HU = 7.0
SICK = 0.8  # the fraction of patients who may get lesions


@dataclass(frozen=True, eq=False)
class Patient:
    """The painters below change these arrays in place. `csf` and `blood` are what the ventricles hold."""

    anatomy: Anatomy
    hu: np.ndarray
    csf_hu: float
    csf: np.ndarray
    blood: np.ndarray
    hypodense: np.ndarray

    def paint(self, where: np.ndarray, hu: ArrayLike) -> None:
        """With something that is neither."""
        np.copyto(self.hu, hu, where=where, casting="unsafe")
        for kind in (self.csf, self.blood, self.hypodense):
            kind &= ~where

    def holds(self, *tissues: Tissue) -> np.ndarray:
        return np.logical_or.reduce([self.anatomy.tissue == tissue.value for tissue in tissues])


def draw_patient(anatomy: Anatomy, rng: np.random.Generator) -> Patient:
    """Many have no lesion, or the network would doubt every faint ventricle."""
    patient = _healthy(anatomy, rng)
    variants = ((_featureless, 0.15), (_ballooned, 0.05), (_cavum, 0.1))
    lesions = (
        (_halo, 0.15),
        (_open_cavity, 0.15),
        (_periventricular_hypodensity, 0.45),
        (_infarct_or_cyst, 0.38),
        (_haematoma, 0.25),
        (_ventricular_blood, 0.3),
        (_drain, 0.18),
    )
    for painter, chance in (*variants, *(lesions if rng.random() < SICK else ()), (_calcifications, 0.75)):
        if rng.random() < chance:
            painter(patient, rng)
    return patient


def _healthy(anatomy: Anatomy, rng: np.random.Generator) -> Patient:
    csf_hu, grey_hu = WHITE_HU - rng.triangular(14, 22, 30), WHITE_HU + rng.uniform(3, 12)
    table = np.array([1000, grey_hu, WHITE_HU, grey_hu, 0, WHITE_HU, grey_hu, 45, 0, csf_hu, csf_hu], np.float32)
    table[: Tissue.PLEXUS] += rng.normal(0, (0, 1, 0, 1.5, 0, 1.5, 2, 5))
    table[Tissue.SMALL_VESSEL_DISEASE] = WHITE_HU - rng.uniform(0, 9)
    table[Tissue.PLEXUS] = WHITE_HU + rng.triangular(-6, 7, 18)
    hu, tissue = table.take(anatomy.tissue), anatomy.tissue
    # Sulci and cisterns range from clear (0) through effaced (1) to full of blood (2).
    level, spread = ((0.1, 0.08), (rng.uniform(0.1, 0.7), 0.35), (rng.uniform(0.8, 2), 0.7))[
        rng.choice(3, p=[0.5, 0.35, 0.15])
    ]
    filling = (level + spread * random_field(rng, rng.uniform(10, 30))).clip(0, 2.6)
    hu += (tissue == Tissue.OTHER_CSF.value) * filling * np.float32(grey_hu - csf_hu)
    falx = (tissue == Tissue.OTHER_CSF.value) & (anatomy.from_midline_mm < rng.uniform(0, 1.2)) & ((Z > 30) | (Y > 35))
    hu[falx] = rng.uniform(40, 80)
    none = np.zeros(GRID.shape, bool)
    return Patient(anatomy, hu, csf_hu, tissue == Tissue.VENTRICLE.value, none, none.copy())


def _ellipsoid(centre: ArrayLike, radii_mm: ArrayLike) -> np.ndarray:
    """Under 1 inside."""
    (x, y, z), (across, along, up) = np.asarray(centre, np.float32), np.asarray(radii_mm, np.float32)
    return ((X - x) / across) ** 2 + ((Y - y) / along) ** 2 + ((Z - z) / up) ** 2


def _somewhere(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    voxels = np.argwhere(mask[::2, ::2, ::2])
    return GRID.index_to_lps(2 * rng.choice(voxels)) if len(voxels) else np.zeros(3)


def _mass(patient: Patient, rng: np.random.Generator, radius_mm: float, indents: bool = False) -> np.ndarray:
    """An irregular shape that reaches the ventricles, or nearly. It is under 1 inside.

    One that `indents` them takes their place, and any other stops at their wall.
    """
    anatomy, away_mm = patient.anatomy, radius_mm * rng.uniform(0.55 if indents else 0.3, 1.1)
    centre = _somewhere((np.abs(anatomy.from_ventricle_mm - away_mm) < 1.5) & (anatomy.depth_mm > 3), rng)
    shape = _ellipsoid(centre, radius_mm * rng.uniform(0.7, 1.4, 3))
    shape += rng.uniform(0, 0.3) * random_field(rng, max(radius_mm * rng.uniform(0.3, 1), 5))
    shape[patient.holds(Tissue.BONE) if indents else patient.csf | patient.holds(Tissue.BONE, Tissue.PLEXUS)] = 9
    if abs(centre[0]) > 14:  # the falx confines it
        shape[..., X.ravel() * centre[0] < 0] = 9
    return shape


def _infarct_or_cyst(patient: Patient, rng: np.random.Generator) -> None:
    wall_mm = rng.choice([-99, 1.1, rng.uniform(1, 4)])
    inside = (_mass(patient, rng, rng.uniform(8, 36)) < 1) & (patient.anatomy.from_ventricle_mm > wall_mm)
    tissue_left = np.float32(rng.choice([rng.uniform(0, 0.15), rng.uniform(0.1, 0.45), rng.uniform(0.3, 0.8)]))
    tissue_left = (tissue_left + rng.uniform(0, 0.25) * random_field(rng, rng.uniform(3, 12))).clip(0, 1)
    if rng.random() < 0.4:  # strands of spared tissue
        inside &= random_field(rng, rng.uniform(3, 8)) < rng.uniform(0.6, 1.8)
    patient.paint(inside, np.minimum(patient.hu, patient.csf_hu + tissue_left * (WHITE_HU - patient.csf_hu)))
    patient.hypodense[
        inside & (patient.hu < WHITE_HU - HYPODENSE_BELOW_WHITE_HU) & ~patient.holds(Tissue.OTHER_CSF)
    ] = True


def _periventricular_hypodensity(patient: Patient, rng: np.random.Generator) -> None:
    width_mm = rng.uniform(2, 14) * (1 + rng.uniform(0.1, 0.8) * random_field(rng, rng.uniform(8, 30)))
    strength = ((width_mm - patient.anatomy.from_ventricle_mm) / rng.choice([0.5, rng.uniform(1, 8)])).clip(0, 1)
    strength *= patient.holds(Tissue.WHITE, Tissue.SMALL_VESSEL_DISEASE) & (patient.anatomy.part < 2)
    strength *= patient.anatomy.from_midline_mm > rng.uniform(2, 14)  # the corpus callosum is spared
    darkest_hu = WHITE_HU - rng.uniform(0.15, 0.68) * (WHITE_HU - patient.csf_hu)
    patient.hu[...] += strength * np.minimum(darkest_hu - patient.hu, 0)
    patient.hypodense[(strength > 0) & (patient.hu < WHITE_HU - HYPODENSE_BELOW_WHITE_HU)] = True


def _featureless(patient: Patient, rng: np.random.Generator) -> None:
    """As in an infant or a swollen brain: hardly any grey matter, sulci or plexus to go by."""
    brain = ~patient.holds(Tissue.BONE, Tissue.VENTRICLE, Tissue.PLEXUS) & (patient.anatomy.depth_mm > 6)
    brain &= ~patient.holds(Tissue.OTHER_CSF) | (random_field(rng, 25) < rng.uniform(-1, 1.5))
    patient.hu[brain] += np.float32(rng.uniform(0.6, 1)) * (WHITE_HU - patient.hu[brain])
    plexus = patient.holds(Tissue.PLEXUS)
    if rng.random() < 0.5:
        patient.paint(plexus, WHITE_HU)
    else:
        patient.paint(plexus, patient.csf_hu)
        patient.csf[plexus] = True


def _ballooned(patient: Patient, rng: np.random.Generator) -> None:
    """Lateral ventricles that have pushed all else aside, down to a thin mantle."""
    anatomy, radius_mm = patient.anatomy, rng.uniform(6, 28)
    inside = (anatomy.from_ventricle_mm < radius_mm * np.interp(Z, (-25, 10), (0.3, 1)).astype(np.float32)) & (
        anatomy.part < 2
    )
    inside &= (anatomy.depth_mm > rng.uniform(5, 12)) & ~patient.holds(
        Tissue.BONE, Tissue.HINDBRAIN, Tissue.CEREBELLAR_CORTEX
    )
    patient.paint(inside & ~patient.csf & (Z > 0), WHITE_HU)
    inside &= anatomy.from_midline_mm > np.interp(Z, (-8, 8), (18, rng.uniform(0.5, 2.5))).astype(np.float32)
    patient.paint(inside, patient.csf_hu)
    patient.csf[inside] = True


def _halo(patient: Patient, rng: np.random.Generator) -> None:
    """An even rim of oedema that spares no kind of brain."""
    anatomy = patient.anatomy
    width_mm = rng.uniform(3.5, 9) * (1 + rng.uniform(0, 0.25) * random_field(rng, 25))
    rim = (anatomy.from_ventricle_mm < width_mm) & (anatomy.part < 2) & (rng.uniform(-20, 12) < Z) & ~patient.csf
    rim &= ~patient.holds(Tissue.BONE, Tissue.OTHER_CSF)
    patient.paint(rim, WHITE_HU - rng.uniform(0.25, 0.6) * (WHITE_HU - patient.csf_hu))
    patient.hypodense[rim & (patient.hu < WHITE_HU - HYPODENSE_BELOW_WHITE_HU)] = True


def _open_cavity(patient: Patient, rng: np.random.Generator) -> None:
    """An old infarct or a porencephalic cyst, as dark as CSF, with no wall towards the ventricle."""
    inside = (_mass(patient, rng, rng.uniform(14, 32)) < 1) & ~patient.holds(Tissue.HINDBRAIN, Tissue.CEREBELLAR_CORTEX)
    patient.paint(inside, np.minimum(patient.hu, patient.csf_hu + rng.uniform(0, 4)))
    patient.hypodense[inside] = True


def _blood_hu(rng: np.random.Generator, least_hu: float, most_hu: float) -> np.ndarray:
    return np.float32(rng.uniform(least_hu, most_hu)) + rng.uniform(0, 5) * random_field(rng, 7)


def _haematoma(patient: Patient, rng: np.random.Generator) -> None:
    """In the brain, with oedema around it."""
    shape = _mass(patient, rng, rng.uniform(6, 32), indents=rng.random() < 0.7)
    oedema = (shape < rng.uniform(1, 1.8)) & ~patient.csf
    patient.paint(oedema, np.minimum(patient.hu, WHITE_HU - rng.uniform(2, 11)))
    patient.paint(shape < 1, _blood_hu(rng, 52, 80))
    if rng.random() < 0.5:
        _ventricular_blood(patient, rng)


def _ventricular_blood(patient: Patient, rng: np.random.Generator) -> None:
    """Clots, casts of whole ventricles, and a layer at the back. Clots may distend, and CSF be tinged."""
    part, clot = patient.anatomy.part, np.zeros(GRID.shape, bool)
    for _ in range(rng.integers(3)):
        shape = _ellipsoid(_somewhere(patient.csf, rng), rng.uniform(6, 38, 3)) + 0.2 * random_field(rng, 8)
        clot |= (shape < 1) & (part != rng.integers(3))
    for cast in np.flatnonzero(rng.random(4) < (0.07, 0.07, 0.35, 0.3)):
        clot |= part == int(cast)
    if rng.random() < 0.35:
        tinge = rng.uniform(0, 0.55, 4).take(part[patient.csf])
        patient.hu[patient.csf] += tinge * (WHITE_HU - patient.csf_hu)
    layer = patient.csf & (part < 2) & (rng.random() < 0.7)
    if layer.any():
        height = Y + rng.normal(0, 0.12) * X + rng.normal(0, 0.2) * Z
        layer &= height > np.percentile(height[layer], rng.triangular(55, 90, 99))
    distended = patient.anatomy.from_ventricle_mm < rng.choice([-99, -99, rng.uniform(1, 3.5)])
    clot &= patient.csf | distended & (patient.hu < 50) & ~patient.holds(Tissue.OTHER_CSF)
    for where, hu in ((layer, _blood_hu(rng, 41, rng.choice([54, 78]))), (clot, _blood_hu(rng, 48, 78))):
        patient.paint(where, hu)
        patient.blood[where] = True


def _cavum(patient: Patient, rng: np.random.Generator) -> None:
    """CSF between the two leaves of the septum pellucidum, which may run on backwards as a cavum vergae."""
    anatomy, length_mm, half_width_mm = patient.anatomy, rng.uniform(10, 28), rng.uniform(1.5, 6)
    width_mm = half_width_mm * np.sqrt((1 - ((Y + 28 - length_mm) / length_mm) ** 4).clip(0))
    between = (anatomy.from_ventricle_mm < 2.2) & (anatomy.part < 2) & (Z > 5) & (width_mm > 0)
    patient.paint(between & (anatomy.from_midline_mm < width_mm + rng.uniform(0.8, 1.5)), WHITE_HU)
    patient.paint(between & (anatomy.from_midline_mm < width_mm), patient.csf_hu)


def _calcifications(patient: Patient, rng: np.random.Generator) -> None:
    """In the choroid plexus, most of all in its glomus, and in the pineal gland."""
    plexus, hu = patient.holds(Tissue.PLEXUS), np.exp(rng.uniform(np.log(55), np.log(400)))
    if rng.random() < 0.5:
        patient.hu[plexus & (rng.random(GRID.shape, np.float32) < rng.uniform(0, 0.03))] = rng.uniform(100, 400)
    for side in (-1, 1):
        if rng.random() < 0.7:
            glomus = _somewhere(plexus & (side * X > 15) & (Y > 22), rng)
            patient.paint(_ellipsoid(glomus, rng.uniform(1.2, 5, 3)) < 1, hu * rng.uniform(0.8, 1.3))
    if rng.random() < 0.7:
        patient.paint(_ellipsoid(rng.normal((0, 20, 2), 1.5), rng.uniform(1, 4, 3)) < 1, rng.uniform(50, 400))


def _drain(patient: Patient, rng: np.random.Generator) -> None:
    """A catheter that ends in a lateral ventricle, and at times the air that came with it."""
    tip = _somewhere(patient.csf & (patient.anatomy.part < 2), rng)
    axes = Rotation.align_vectors([(0, 0, 1)], [rng.normal((0, 0, 0.7), 0.6)])[0].as_matrix().astype(np.float32)
    x, y, z = (a * (X - float(tip[0])) + b * (Y - float(tip[1])) + c * (Z - float(tip[2])) for a, b, c in axes)
    patient.paint((x**2 + y**2 < rng.uniform(1, 1.7) ** 2) & (z > 0), rng.uniform(150, 1500))
    if rng.random() < 0.25:
        patient.paint(patient.csf & (np.percentile(np.broadcast_to(Y, GRID.shape)[patient.csf], 2) > Y), -1000)
