"""What the workflow saw on its way: a stage's mask, and the map of CSF fractions."""

from dataclasses import replace
from typing import Any

from neuroct.scene.case import Case
from neuroct.scene.segmentations import write_segments
from neuroct.scene.volumes import share_volume, show_as_fraction
from neuroct.segments import VENTRICLES, Code
from neuroct.ventricles import Stage, VentricleResult
from neuroct.volume import Volume

FRACTION = "csf_share"
_STAGE_COLOUR = (1.0, 1.0, 1.0)
_CEREBRAL_VENTRICLE = Code("35764002", "Brain ventricle")
_LEAST_FRACTION_SHOWN = 0.01


def shown_stage(case: Case) -> Stage | None:
    return Stage[case.get("stage")] if case.find("stage") else None


def write_stage(case: Case, stage: Stage, result: VentricleResult, scan: Volume) -> Any:
    """A white outline, to be read against the final segments."""
    if stage is not shown_stage(case):
        case.remove("stage")
    case.set("stage", stage.name)
    node = case.ensure("stage", "vtkMRMLSegmentationNode", f"Stage: {stage}")
    node.GetDisplayNode().SetVisibility2DFill(False)
    node.GetDisplayNode().SetSliceIntersectionThickness(2)
    segment = replace(VENTRICLES[0], name=str(stage), colour=_STAGE_COLOUR, type=_CEREBRAL_VENTRICLE, modifier=None)
    write_segments(node, result.stages[stage], [segment], scan)
    return node


def write_fraction(case: Case, fraction: Volume) -> Any:
    is_new = not case.find(FRACTION)
    node = case.ensure(FRACTION, "vtkMRMLScalarVolumeNode", "CSF fraction")
    if is_new:  # first, or Slicer would go through all voxels for a window
        show_as_fraction(node, _LEAST_FRACTION_SHOWN)
    share_volume(node, fraction)
    return node
