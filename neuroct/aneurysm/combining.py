"""Clicked aneurysms shown within the whole arterial tree."""

from dataclasses import replace

import numpy as np

from neuroct.aneurysm.lattice import box_within, merged
from neuroct.aneurysm.lumen import OUTSIDE_MM
from neuroct.aneurysm.result import AneurysmResult, mask_of
from neuroct.errors import InputError
from neuroct.grids import grow
from neuroct.surface import surface_around

SAC_MARGIN_MM = 2.0


def with_vessels(clicked: AneurysmResult, tree: AneurysmResult) -> AneurysmResult:
    """The same sacs and values, in the lumen of both. Around each sac, the wall stays the one that was measured."""
    if clicked.depth is None or tree.depth is None or clicked.lumen_mask is None or tree.lumen_mask is None:
        raise InputError("All vessels can be added only to aneurysms that were segmented from the same scan.")
    depth = merged([clicked.depth, tree.depth], -OUTSIDE_MM)
    near = np.zeros(clicked.depth.shape, bool)
    for aneurysm in clicked.aneurysms:
        if aneurysm.sac is not None:
            near[clicked.depth.box_around(aneurysm.sac.points_lps, SAC_MARGIN_MM)] = True
    near &= grow(clicked.depth.voxels > 0, 2)
    depth.voxels[box_within(depth, clicked.depth)][near] = clicked.depth.voxels[near]
    lumen = surface_around(depth, 0)
    return replace(
        clicked,
        lumen=lumen,
        scan_warnings=tuple(dict.fromkeys((*clicked.scan_warnings, *tree.scan_warnings))),
        lumen_mask=mask_of(lumen, merged([clicked.lumen_mask, tree.lumen_mask], False)),
        depth=depth,
        regions=(*clicked.regions, *tree.regions),
    )
