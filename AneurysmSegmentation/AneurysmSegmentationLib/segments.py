"""The segmentation of a scan, which the user may edit in Segment Editor."""

from typing import Any

import numpy as np

from AneurysmSegmentationLib.runs import Run
from AneurysmSegmentationLib.sacs import PLANE, read_sacs, write_sacs
from neuroct.aneurysm import AneurysmResult
from neuroct.grids import grow
from neuroct.scene.case import Case
from neuroct.scene.models import read_mesh
from neuroct.scene.segmentations import same_signature, segment_id, signature_of, snapshot_segments, write_segments
from neuroct.scene.snapshot import Snapshot
from neuroct.segments import VESSELS, Segment, aneurysm_segments, sac_segment
from neuroct.surface import voxels_inside
from neuroct.volume import Volume

_REPAINT_REACH_MM = 3.0
_LEAST_REPAINTED_SHARE = 0.02  # of the sac; less is a slip of the brush
_FILL_OPACITY = 0.15  # enough to tell sac from vessel, and little enough to judge the wall through it

_last_signature: dict[tuple, Any] = {}


def write(case: Case, run: Run, result: AneurysmResult) -> None:
    """It has no 3D surface and no outline: the models show the wall, which is finer than the voxels."""
    if result.labels is None:
        return
    if not case.find("segmentation"):
        display = case.ensure("segmentation", "vtkMRMLSegmentationNode", "Vessels and aneurysms").GetDisplayNode()
        display.SetOpacity2DFill(_FILL_OPACITY)
        display.SetVisibility2DOutline(False)
    segments = aneurysm_segments(len(result.aneurysms))
    write_segments(case.find("segmentation"), result.labels, segments, run.source.scan)
    case.set("segment_count", len(segments))
    case.set("segmentation_signature", signature(case))


def signature(case: Case) -> Any:
    """It is asked for at every move of the mouse, so the voxels are counted only when VTK says that they changed."""
    if not (node := case.find("segmentation")):
        return []
    found = (node.GetSegmentation().GetSegment(segment_id(one)) for one in _written(case))
    images = [segment.GetRepresentation("Binary labelmap") if segment else None for segment in found]
    transform = node.GetParentTransformNode()
    stamp = (*(image and image.GetMTime() for image in images), transform and transform.GetTransformToWorldMTime())
    if stamp not in _last_signature:
        _last_signature.clear()
        _last_signature[stamp] = signature_of(node, _written(case))
    return _last_signature[stamp]


def snapshot(case: Case) -> Snapshot:
    return snapshot_segments(case.find("segmentation"), {segment_id(one): one.label for one in _written(case)})


def has_unmeasured_edits(case: Case) -> bool:
    return bool(case.find("segmentation")) and not same_signature(signature(case), case.get("segmentation_signature"))


def has_edits(case: Case) -> bool:
    return bool(case.find("segmentation")) and (case.get("segmentation_edited") or has_unmeasured_edits(case))


def adopt_repainted_necks(case: Case, labels: Volume) -> None:
    """Where voxels were repainted from sac to vessel or back, the border between the two becomes the user's neck."""
    sacs = read_sacs(case)
    for number, sac in enumerate(sacs, 1):
        if not (case.find(sac.role("sac")) and case.find("lumen")):
            continue
        before, label = read_mesh(case.find(sac.role("sac"))), sac_segment(number).label
        part = labels.crop(labels.box_around(before.points_lps, _REPAINT_REACH_MM))
        is_sac, is_vessel = part.voxels == label, part.voxels == VESSELS.label
        was_sac, was_lumen = voxels_inside(before, part), voxels_inside(read_mesh(case.find("lumen")), part)
        border = (is_sac & grow(is_vessel, 1)) | (is_vessel & grow(is_sac, 1))
        repainted = (is_vessel & was_sac) | (is_sac & was_lumen & ~was_sac)
        if repainted.sum() > _LEAST_REPAINTED_SHARE * was_sac.sum() and border.any():
            points = part.index_to_lps(np.argwhere(border))
            centre = points.mean(axis=0)
            normal = np.linalg.svd(points - centre, full_matrices=False)[2][-1]
            normal *= np.sign(normal @ (part.index_to_lps(np.argwhere(is_sac)).mean(axis=0) - centre))
            sac.neck = {PLANE: [centre.tolist(), (centre + normal).tolist()]}
    write_sacs(case, sacs)


def _written(case: Case) -> tuple[Segment, ...]:
    return aneurysm_segments(case.get("segment_count") - 1)
