"""A rater's alpha: the share of CSF at which their outline runs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neuroct.errors import InputError
from neuroct.progress import Progress, silent
from neuroct.ventricles.edits import corners_lps, labels_on
from neuroct.ventricles.fluid import find_fluid
from neuroct.ventricles.head import find_head
from neuroct.ventricles.parameters import ALPHA_RANGE
from neuroct.ventricles.region import MARGIN_MM
from neuroct.ventricles.snake import trace_outline
from neuroct.ventricles.tissues import fit_tissues
from neuroct.volume import Volume

LEAST_OUTLINE_MM = 15.0  # a slice with less gets no alpha of its own
STRAY_SHARE = 0.5  # shares farther than this beyond 0 and 1 are bone, calcification or air


@dataclass(frozen=True, eq=False)
class AlphaEstimate:
    """`by_slice` is by the slice's index in the scan, in axial order."""

    alpha: float
    by_slice: Mapping[int, float]
    warnings: tuple[str, ...]


def estimate_alpha(scan: Volume, outline: Volume, *, progress: Progress = silent) -> AlphaEstimate:
    """The mean CSF share of the pixels just inside and just outside the outline, which is all that is not 0.

    The paper uses the inner layer alone, which reads too high on a blurred edge.
    """
    scan = scan.in_axial_order()
    progress("Finding the head", 0.0)
    head = find_head(scan)
    fluid = find_fluid(head)
    progress("Fitting the mixture", 0.5)
    drawn = outline.with_voxels(outline.voxels != 0)
    box = scan.box_around(corners_lps(drawn), MARGIN_MM)
    ventricles = labels_on(head.hu, drawn) & fluid.csf
    if not ventricles.any():
        raise InputError("The outline holds no CSF of this scan. Check that it was drawn on the same series.")
    share = fit_tissues(scan, head, fluid, ventricles).shares(scan, box, denoise=False)
    progress("Reading the outline", 0.8)
    mask = labels_on(share, drawn)
    mask[:, [0, -1]] = mask[:, :, [0, -1]] = False
    edges = trace_outline(mask)
    shares = np.clip(share.voxels.ravel()[[edges.inner, edges.outer]], -STRAY_SHARE, 1 + STRAY_SHARE).mean(axis=0)
    slices = edges.inner // mask[0].size + box[0].start
    sums, counts = np.bincount(slices, shares), np.bincount(slices)
    enough = np.flatnonzero(counts * share.spacing_mm[1:].mean() >= LEAST_OUTLINE_MM)
    alpha = float(shares.mean())
    return AlphaEstimate(alpha, {int(at): float(sums[at] / counts[at]) for at in enough}, _warnings(alpha))


def _warnings(alpha: float) -> tuple[str, ...]:
    if ALPHA_RANGE[0] <= alpha <= ALPHA_RANGE[1]:
        return ()
    where = "in the brain around the ventricles" if alpha < ALPHA_RANGE[0] else "well inside the CSF"
    return (f"The outline runs {where}, not along the wall, so this alpha cannot be used to segment.",)
