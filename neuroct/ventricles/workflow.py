"""From a plain head CT to the ventricles and their measurements."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from neuroct.errors import InputError
from neuroct.numerics.regrid import cropped_to_labels, labels_on
from neuroct.numerics.threads import side_by_side
from neuroct.progress import Progress, part_of, silent
from neuroct.ventricles.anatomy.atlas import Atlas, load_atlas
from neuroct.ventricles.anatomy.continuity import joined_horns
from neuroct.ventricles.anatomy.corrections import Points, corrected
from neuroct.ventricles.anatomy.coverage import find_coverage
from neuroct.ventricles.anatomy.intracranial import find_head
from neuroct.ventricles.anatomy.labelling import FAINT, NONE_FOUND, label_anatomy
from neuroct.ventricles.anatomy.registration import register_head
from neuroct.ventricles.image_quality import image_quality
from neuroct.ventricles.measurements.calipers import Ventriculogram, place_calipers
from neuroct.ventricles.measurements.edits import edited_contents
from neuroct.ventricles.measurements.frame import HeadFrame, find_frame
from neuroct.ventricles.measurements.indices import Indices
from neuroct.ventricles.measurements.volumes import Contents, Volumes, intracranial_volume_ml, measure_volumes
from neuroct.ventricles.parameters import VentricleParameters
from neuroct.ventricles.partial_volume.outline import Stage, Stages, outline_stages
from neuroct.ventricles.partial_volume.region import Region, csf_fractions
from neuroct.ventricles.partial_volume.tissues import fit_slices, local_means
from neuroct.ventricles.parts import BLOOD
from neuroct.ventricles.quality import scan_warnings
from neuroct.ventricles.result import Analysis, VentricleResult
from neuroct.volume import Volume

DEFAULTS = VentricleParameters()


def measure_ventricles(
    scan: Volume,
    parameters: VentricleParameters = DEFAULTS,
    *,
    ventricle_lps: ArrayLike = (),
    not_ventricle_lps: ArrayLike = (),
    atlas: Atlas | None = None,
    progress: Progress = silent,
) -> VentricleResult:
    """Segment and measure the ventricles. Each optional point adds or removes the pocket of CSF that it lies in."""
    scan, atlas = scan.in_axial_order(), atlas or load_atlas()
    points = Points(np.reshape(ventricle_lps, (-1, 3)), np.reshape(not_ventricle_lps, (-1, 3)))

    # Which CSF is ventricle: not in the paper
    head = find_head(scan, part_of(progress, 0, 0.15))
    quality = image_quality(scan, head)
    progress("Registering the atlas", 0.15)
    fit = register_head(head, atlas)
    progress("Telling ventricles from other CSF", 0.3)
    anatomy = corrected(label_anatomy(head, fit.affine, atlas), points, head, atlas)

    # Volkau, Puspitasari and Nowinski 2010
    progress("Fitting each slice's mixture", 0.55)
    tissues = local_means(head, anatomy)
    slices = fit_slices(scan, head, tissues.wall[0], quality.noise_hu)
    progress("Finding each voxel's fraction of CSF", 0.6)
    region = csf_fractions(scan, head, anatomy, tissues, quality.noise_hu)
    stages = outline_stages(
        region, slices.mixtures, parameters, part_of(progress, 0.75, 0.85)
    )  # threshold, local rule, snake

    progress("Measuring", 0.85)
    coverage = find_coverage(scan, head, fit.affine, atlas)
    skull_ml = None if coverage.no_intracranial_volume else intracranial_volume_ml(head)
    warnings = scan_warnings(head, quality, fit, anatomy, coverage)
    analysis = Analysis(scan, head, quality, anatomy, tissues, slices, region, coverage, skull_ml, warnings)
    contents = _unedited(region)
    labels, (volumes, filled, indices) = side_by_side(
        partial(_labels, analysis, stages), partial(_measurements, analysis, contents)
    )
    if not labels.any():
        raise InputError(NONE_FOUND)
    return VentricleResult(
        region.on_scan(labels), volumes, filled, indices, parameters, analysis, stages, labels, contents
    )


def measure_labels(
    scan: Volume, labels: Volume, parameters: VentricleParameters = DEFAULTS, *, progress: Progress = silent
) -> VentricleResult:
    """Measure stored labels, edited or not. They are kept as they are; the scan gives each voxel's fraction."""
    return with_labels(measure_ventricles(scan, parameters, progress=progress), labels)


def with_parameters(result: VentricleResult, parameters: VentricleParameters) -> VentricleResult:
    """Draw the outline again, fast enough to follow a slider. Edits are dropped."""
    analysis, region = result.analysis, result.analysis.region
    stages = outline_stages(region, analysis.slices.mixtures, parameters)
    labels = _labels(analysis, stages)
    result = replace(result, parameters=parameters, masks=stages, automatic=labels, labels=region.on_scan(labels))
    was_edited = result.contents.parts is not region.territory  # otherwise no volume and no caliper moves
    return _with_contents(result, _unedited(region)) if was_edited else result


def with_labels(result: VentricleResult, labels: Volume) -> VentricleResult:
    """Measure labels that the user has edited, on any grid. Values other than a `Part` or `BLOOD` are ignored."""
    labels = cropped_to_labels(labels)
    known = np.where(np.isin(labels.voxels, range(BLOOD + 1)), labels.voxels, 0).astype(np.uint8)
    labels = cropped_to_labels(labels.with_voxels(known))
    if not result.analysis.region.scan.contains(labels.corners_lps).all():
        result = _widened(result, labels.corners_lps)
    analysis, region = result.analysis, result.analysis.region
    drawn = region.scan.with_voxels(labels_on(region.scan, labels))
    if not drawn.voxels.any():
        raise InputError("The segmentation lies outside the scan. Check that it was drawn on the same series.")
    edited = labels_on(region.fraction, drawn)
    contents = edited_contents(region, analysis.anatomy, analysis.tissues, result.automatic, edited)
    return _with_contents(replace(result, labels=drawn), contents)


def with_frame(result: VentricleResult, frame: HeadFrame) -> VentricleResult:
    """Place every caliper again, after the user has moved the commissures or the midplane."""
    return replace(result, indices=place_calipers(result.ventriculogram, frame))


def _labels(analysis: Analysis, stages: Stages) -> np.ndarray:
    region = analysis.region
    labels = region.territory * stages[Stage.SNAKE]
    labels[(region.blood > 0.5) & (region.territory > 0) & (labels == 0)] = BLOOD
    return joined_horns(region.fraction.with_voxels(labels), region.territory, analysis.anatomy).voxels


def _widened(result: VentricleResult, points_lps: np.ndarray) -> VentricleResult:
    """With a region that takes in the points."""
    old = result.analysis
    region = csf_fractions(old.scan, old.head, old.anatomy, old.tissues, old.quality.noise_hu, points_lps)
    analysis, stages = replace(old, region=region), outline_stages(region, old.slices.mixtures, result.parameters)
    return replace(result, analysis=analysis, masks=stages, automatic=_labels(analysis, stages))


def _unedited(region: Region) -> Contents:
    return Contents(region.fraction, region.blood, region.expected, region.territory)


def _with_contents(result: VentricleResult, contents: Contents) -> VentricleResult:
    volumes, filled, indices = _measurements(result.analysis, contents, result.indices.frame)
    return replace(result, contents=contents, volumes=volumes, ventriculogram=filled, indices=indices)


def _measurements(
    analysis: Analysis, contents: Contents, frame: HeadFrame | None = None
) -> tuple[Volumes, Ventriculogram, Indices]:
    filled = _ventriculogram(analysis, contents)
    indices = place_calipers(filled, frame or find_frame(filled.intracranial, analysis.anatomy.affine))
    return measure_volumes(contents, analysis.quality), filled, indices


def _ventriculogram(analysis: Analysis, contents: Contents) -> Ventriculogram:
    """Without the far rim, whose fractions are right in their sum but too noisy to show a wall."""
    head, quality, (csf_hu, brain_hu) = analysis.head, analysis.quality, analysis.tissues.wall
    near = np.clip((contents.expected + contents.blood - FAINT) / (2 * FAINT), 0, 1)
    return Ventriculogram(
        scan=analysis.scan,
        intracranial=head.hu.with_voxels(head.intracranial),
        fraction=contents.csf.with_voxels((contents.csf.voxels + contents.blood) * near),
        parts=contents.parts * (near > 0),
        blur_mm=quality.blur_mm,
        noise=quality.noise_hu / (brain_hu - csf_hu) / 2,  # denoising halves it
    )
