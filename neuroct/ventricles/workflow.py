"""From a plain head CT to the ventricles and their measurements."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from neuroct.errors import InputError
from neuroct.grids import grow, shrink, steps_for
from neuroct.progress import Progress, silent
from neuroct.ventricles.anatomy import find_anatomy
from neuroct.ventricles.cautions import find_coverage, scan_warnings, volume_warnings
from neuroct.ventricles.corrections import Points
from neuroct.ventricles.edits import corners_lps, labels_on
from neuroct.ventricles.fluid import find_fluid
from neuroct.ventricles.head import find_head
from neuroct.ventricles.outline import outline_stages, region_around, threshold
from neuroct.ventricles.parameters import VentricleParameters
from neuroct.ventricles.parts import Part
from neuroct.ventricles.pose import find_pose
from neuroct.ventricles.prior import Prior, load_prior
from neuroct.ventricles.result import Analysis, VentricleResult
from neuroct.ventricles.spans import place_calipers
from neuroct.ventricles.tissues import fit_tissues
from neuroct.ventricles.volumes import RIM_MM, intracranial_volume_ml, mask_volumes_ml, share_volumes_ml, with_rim
from neuroct.ventricles.warp import find_warp
from neuroct.volume import Volume

DEFAULTS = VentricleParameters()
WALL_SHARE = 0.5  # calipers end at the wall itself, whatever alpha is


def measure_ventricles(
    scan: Volume,
    parameters: VentricleParameters = DEFAULTS,
    *,
    ventricle_lps: ArrayLike = (),
    not_ventricle_lps: ArrayLike = (),
    prior: Prior | None = None,
    progress: Progress = silent,
) -> VentricleResult:
    """Segment and measure the ventricles. Each optional point adds or removes the pocket of CSF that it lies in."""
    scan, prior = scan.in_axial_order(), prior or load_prior()
    points = Points(np.reshape(ventricle_lps, (-1, 3)), np.reshape(not_ventricle_lps, (-1, 3)))
    progress("Finding the head", 0.0)
    head = find_head(scan)
    progress("Fitting the mixture", 0.15)
    fluid = find_fluid(head)

    progress("Finding the head's pose", 0.25)
    csf = fluid.share.with_voxels(fluid.share.voxels * fluid.csf)
    pose = find_pose(csf, head.intracranial, head.core, prior)
    progress("Matching the anatomy", 0.35)
    warp = find_warp(csf, head.core & ~fluid.blood & ~fluid.dark_brain, pose, prior)
    progress("Telling ventricles from cisterns", 0.5)
    anatomy = find_anatomy(head, fluid, warp, prior, points)
    if not anatomy.csf.any():
        raise InputError("No ventricle was found in this scan. If it shows one, place a ventricle point in it.")

    progress("Finding each voxel's share of CSF", 0.65)
    tissues = fit_tissues(scan, head, fluid, anatomy.csf > 0)
    region = region_around(scan, fluid, anatomy.csf, tissues, np.empty((0, 3)))

    progress("Measuring", 0.8)
    walls = region.share.with_voxels(region.territory * threshold(region, WALL_SHARE))
    indices = place_calipers(scan, head, pose, walls, anatomy.blood)
    coverage = find_coverage(scan, head, pose, prior, anatomy)
    skull_ml = intracranial_volume_ml(head, fluid) if coverage.whole_skull else None
    warnings = scan_warnings(scan, head, fluid, anatomy, coverage)
    progress("Drawing the outline", 0.9)
    analysis = Analysis(scan, head, fluid, pose, anatomy, coverage, tissues, region, indices, skull_ml, warnings)
    return _outlined(analysis, parameters)


def with_parameters(result: VentricleResult, parameters: VentricleParameters) -> VentricleResult:
    """Draw the outline again, fast enough to follow a slider. Edits are dropped."""
    return _outlined(result.analysis, parameters)


def with_labels(result: VentricleResult, labels: Volume) -> VentricleResult:
    """Measure labels that the user has edited, on any grid. Values that are not those of `Part` are ignored."""
    old = result.analysis
    labels = labels.with_voxels(np.where(np.isin(labels.voxels, list(Part)), labels.voxels, 0).astype(np.uint8))
    region = region_around(old.scan, old.fluid, old.anatomy.csf, old.tissues, corners_lps(labels))
    automatic = _outlined(replace(old, region=region), result.parameters)
    edited = region.share.with_voxels(labels_on(region.share, labels))
    drawn = edited.voxels > 0
    # A tighter outline leaves the wall's CSF in the rim. A piece that was rubbed out must not come back through it.
    erased = shrink((automatic.labels.voxels > 0) & ~drawn, (0, 1, 1))
    rim = with_rim(edited) & ~region.foreign & ~grow(erased, (0, *steps_for(edited, RIM_MM)[1:]))
    owners = np.where(drawn, edited.voxels, region.territory * (grow(edited.voxels ^ automatic.labels.voxels, 1) == 0))
    for _ in range(3):
        owners = grow(owners, steps_for(edited, RIM_MM), within=rim & (owners == 0))
    counted = owners * (drawn | rim)
    volume_ml = share_volumes_ml(region.share, counted)
    return replace(
        automatic,
        labels=edited,
        volume_ml=volume_ml,
        mask_volume_ml=mask_volumes_ml(edited),
        indices=place_calipers(old.scan, old.head, old.pose, edited, old.anatomy.blood),
        warnings=old.warnings + volume_warnings(volume_ml),
        counted=counted > 0,
    )


def _outlined(analysis: Analysis, parameters: VentricleParameters) -> VentricleResult:
    region = analysis.region
    stages = {stage: region.share.with_voxels(mask) for stage, mask in outline_stages(region, parameters).items()}
    *_, final = stages.values()
    labels = final.with_voxels(region.territory * final.voxels)
    counted = region.territory * with_rim(labels)
    volume_ml = share_volumes_ml(region.share, counted)
    warnings = analysis.warnings + volume_warnings(volume_ml)
    return VentricleResult(
        labels,
        volume_ml,
        mask_volumes_ml(labels),
        analysis.indices,
        warnings,
        stages,
        parameters,
        analysis,
        counted > 0,
    )
