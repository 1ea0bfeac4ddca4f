"""What a clinician must know before trusting the numbers."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from neuroct.grids import box_of, grow, shrink, steps_for
from neuroct.ventricles.anatomy import Anatomy
from neuroct.ventricles.fluid import Fluid
from neuroct.ventricles.head import SOFT_TISSUE_HU, Head
from neuroct.ventricles.parts import Part
from neuroct.ventricles.pose import Pose
from neuroct.ventricles.prior import GRID, Prior
from neuroct.volume import Volume

WHOLE_SKULL, WHOLE_VENTRICLES = 0.985, 0.98
PADDING_HU = -900
LEAST_BLOOD_ML = 0.5
DENSE_HU = 1.2 * SOFT_TISSUE_HU[1]
LEAST_DRAIN_MM, WIDEST_DRAIN_MM2 = 28.0, 40.0
LEAST_VESSELS_MM = 100.0
LEAST_OPEN_BORDER_MM2 = 120.0
LEAST_DARK_BRAIN_ML = 3.0
THICKEST_SLICE_MM = 7.5


@dataclass(frozen=True)
class Coverage:
    whole_skull: bool
    whole_ventricles: bool


def find_coverage(scan: Volume, head: Head, pose: Pose, prior: Prior, anatomy: Anatomy) -> Coverage:
    """How much of the prior falls in the scan, and whether the ventricles run into its edge."""

    def seen(mask: np.ndarray, step: int) -> float:
        points_lps = pose.to_patient(GRID.index_to_lps(np.argwhere(mask[::step, ::step, ::step]) * step))
        return float(np.mean(scan.contains(points_lps) & (scan.sample(points_lps, order=0) > PADDING_HU)))

    lateral = (anatomy.csf > 0) & (anatomy.csf < Part.THIRD)
    at_edge = grow(np.pad(head.hu.voxels < PADDING_HU, 1, constant_values=True), 1)[1:-1, 1:-1, 1:-1]
    ventricles = min(seen(prior.lateral > 0.3, 1), seen(prior.third + prior.fourth > 0.3, 1) + 0.1)
    cut = np.count_nonzero(lateral & at_edge) > 0.01 * np.count_nonzero(lateral)
    return Coverage(seen(prior.intracranial > 0.5, 3) >= WHOLE_SKULL, ventricles >= WHOLE_VENTRICLES and not cut)


def scan_warnings(scan: Volume, head: Head, fluid: Fluid, anatomy: Anatomy, coverage: Coverage) -> tuple[str, ...]:
    grid, voxel_ml = head.hu, head.hu.voxel_mm3 / 1000
    beside = grow((anatomy.csf | anatomy.blood) > 0, steps_for(grid, 4.0))
    dense = (grid.voxels > DENSE_HU) & shrink(head.intracranial, steps_for(grid, 5.0))
    blood_ml = np.count_nonzero(anatomy.blood) * voxel_ml
    found = {
        "This looks like a scan with contrast, such as a CTA. Enhancing vessels and plexus narrow the ventricles' "
        "outline: measure on a scan without contrast.": _vessels_mm(grid, dense & ~beside) > LEAST_VESSELS_MM,
        "The scan does not show all of the ventricles, so the volumes are partial.": not coverage.whole_ventricles,
        f"There seems to be blood in the ventricles, about {blood_ml:.0f} ml. It is not counted in the volumes, "
        "but the calipers span it. Check both.": blood_ml > LEAST_BLOOD_ML,
        "There seems to be a drain or shunt in the ventricles. It is not counted as CSF, and its streaks may "
        "disturb the outline.": _has_drain(grid, dense, beside),
        "A lateral ventricle runs into another CSF space, such as a cyst or an old infarct, with no wall between. "
        "Check the border, and correct it with points.": anatomy.open_border_mm2 > LEAST_OPEN_BORDER_MM2,
        "Dark brain lies against the ventricles, as in an infarct, oedema or white matter disease. It was left out: "
        "check the outline there.": np.count_nonzero(fluid.dark_brain & beside) * voxel_ml > LEAST_DARK_BRAIN_ML,
        f"The slices are {scan.spacing_mm[0]:.0f} mm apart, which is too coarse for the third and fourth ventricles "
        "and the temporal horns.": scan.spacing_mm[0] > THICKEST_SLICE_MM,
    }
    return tuple(sentence for sentence, applies in found.items() if applies)


def volume_warnings(volume_ml: dict[str, float]) -> tuple[str, ...]:
    """A lateral ventricle that is all but missing is either collapsed or a failure."""
    return tuple(
        f"Almost no CSF was found in the {part.key.replace('_', ' ')} ventricle. It may be collapsed or full of blood, "
        "or have been missed: check the outline."
        for part in (Part.LEFT_LATERAL, Part.RIGHT_LATERAL)
        if volume_ml[part.key] < max(0.5, 0.05 * volume_ml["total"])
    )


def _vessels_mm(grid: Volume, dense: np.ndarray) -> float:
    """The length of dense things, beyond what the two longest calcifications or drains would explain."""
    lengths_mm = sorted(length for length, _, _ in _dense_objects(grid, dense))
    return float(sum(lengths_mm[:-2]))


def _has_drain(grid: Volume, dense: np.ndarray, beside: np.ndarray) -> bool:
    return any(
        length_mm > LEAST_DRAIN_MM and section_mm2 < WIDEST_DRAIN_MM2 and beside[voxels].any()
        for length_mm, section_mm2, voxels in _dense_objects(grid, dense)
    )


def _dense_objects(grid: Volume, dense: np.ndarray) -> list[tuple[float, float, tuple[np.ndarray, ...]]]:
    """Each object's length, mean section and voxels."""
    if not dense.any():
        return []
    box = box_of(dense)
    labels, _ = ndimage.label(dense[box], np.ones((3, 3, 3)))
    objects = []
    for voxels in ndimage.value_indices(labels, ignore_value=0).values():
        length_mm = float(np.linalg.norm(np.ptp(voxels, axis=1) * grid.spacing_mm)) + 1
        on_grid = tuple(index + part.start for index, part in zip(voxels, box, strict=True))
        objects.append((length_mm, len(voxels[0]) * grid.voxel_mm3 / length_mm, on_grid))
    return objects
