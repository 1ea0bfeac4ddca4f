"""Writes a measurement into the scene: all that the panel shows and that an export needs."""

from dataclasses import asdict, dataclass
from typing import Any

from neuroct.results.ventricles import report_fit, ventricle_record, with_indices
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.scans import SceneScan
from neuroct.scene.segmentations import write_segments
from neuroct.segments import VENTRICLES_AND_BLOOD
from neuroct.ventricles import Indices, VentricleResult
from neuroct.volume import Volume
from VentriclePVELib import calipers, head_frame, overlays

_FILL_OPACITY = 0.15  # enough to tell the parts apart, and little enough to judge the edge through it


@dataclass(frozen=True, eq=False)
class Measurement:
    """`points` are those that the scan was segmented with, and None if the labels were given.

    `fraction` is the map of CSF fractions. It takes seconds on thin slices, and no parameter or frame changes it.
    """

    result: VentricleResult
    points: dict[str, Any] | None
    seconds: float
    fraction: Volume

    def __post_init__(self) -> None:
        _ = self.result.mask_volume_ml  # counted here, in the worker, and not when the record is written


def write_run(case: Case, scan: SceneScan, run: Measurement, *, keep_calipers: bool) -> None:
    """An edited segmentation is already in the scene, and is left as the user made it."""
    result, keep = run.result, calipers.dragged(case) if keep_calipers else ()
    if run.points is not None:
        write_segments(_segmentation(case), result.labels, VENTRICLES_AND_BLOOD, scan.file.volume)
        case.set("points", run.points)
    edits.mark_as_measured(case, len(VENTRICLES_AND_BLOOD))
    case.set_parameters(result.parameters, "measured_parameters")
    case.set("record", ventricle_record(result, scan.file, compute_seconds=run.seconds))
    if run.points is not None:
        case.set("unedited_record", case.get("record"))
    case.set("report_fit", asdict(report_fit(result)))
    _draw(case, result.indices, keep)
    overlays.write_fraction(case, run.fraction)
    if stage := overlays.shown_stage(case):
        overlays.write_stage(case, stage, result, scan.file.volume)


def write_indices(case: Case, indices: Indices) -> None:
    """Those of another frame. The volumes stay, and so do dragged calipers."""
    keep = calipers.dragged(case)
    case.set("record", with_indices(case.get("record"), indices))
    _draw(case, indices, keep)


def _draw(case: Case, indices: Indices, keep: Any) -> None:
    case.set("plane_normal_lps", indices.plane_normal_lps)
    calipers.draw(case, indices, keep)
    if indices.frame:
        head_frame.draw(case, indices.frame)


def _segmentation(case: Case) -> Any:
    if not case.find("segmentation"):
        display = case.ensure("segmentation", "vtkMRMLSegmentationNode", "Ventricles").GetDisplayNode()
        display.SetOpacity2DFill(_FILL_OPACITY)
        display.SetSliceIntersectionThickness(2)
    return case.find("segmentation")
