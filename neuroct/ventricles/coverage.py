"""Whether the scan shows the whole skull, and all of the ventricles."""

from dataclasses import dataclass

import numpy as np

from neuroct.grids import grow
from neuroct.ventricles.anatomy import Anatomy
from neuroct.ventricles.head import Head
from neuroct.ventricles.parts import Part
from neuroct.ventricles.pose import Pose
from neuroct.ventricles.prior import GRID, Prior
from neuroct.volume import Volume

WHOLE_SKULL, WHOLE_LATERAL = 0.985, 0.98
WHOLE_MIDLINE = 0.88  # many scans stop just short of the fourth ventricle's outlet
PADDING_HU = -900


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
    in_view = (
        seen(prior.lateral > 0.3, 1) >= WHOLE_LATERAL and seen(prior.third + prior.fourth > 0.3, 1) >= WHOLE_MIDLINE
    )
    cut = np.count_nonzero(lateral & at_edge) > 0.01 * np.count_nonzero(lateral)
    return Coverage(seen(prior.intracranial > 0.5, 3) >= WHOLE_SKULL, in_view and not cut)
