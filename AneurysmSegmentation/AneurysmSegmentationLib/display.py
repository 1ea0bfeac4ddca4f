"""The surfaces, and which aneurysm's markups are on show."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import slicer
from vtkmodules.util.numpy_support import numpy_to_vtk

from AneurysmSegmentationLib.layering import lifted, tucked_under
from AneurysmSegmentationLib.markups import PARTS, is_neck
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, NeckTool, Sac, read_sacs
from neuroct.aneurysm import AneurysmResult
from neuroct.aneurysm.sac import Aneurysm
from neuroct.mesh import Mesh
from neuroct.scene.case import Case
from neuroct.scene.markups import style_markups, write_points
from neuroct.scene.models import write_mesh
from neuroct.segments import CALIPER_COLOUR, GROWTH_SCALE, VESSELS, Segment, sac_segment
from neuroct.studies.follow_up.sacs import LocalGrowth

_GROWTH_LIFT_MM = 0.03
_HANDLE_SCALE, _NO_HANDLE_SCALE = 2.6, 0.01


def write_lumen(case: Case, result: AneurysmResult) -> None:
    is_joined = len(result.regions) > 1
    sacs = [aneurysm.sac for aneurysm in result.shown.values() if aneurysm.sac and is_joined]
    _write_model(case, "lumen", reduce(tucked_under, sacs, result.lumen), VESSELS)


def write_sac(case: Case, sac: Sac, number: int, aneurysm: Aneurysm) -> None:
    if aneurysm.sac:
        _write_model(case, sac.role("sac"), lifted(aneurysm.sac), sac_segment(number))
    else:
        case.remove(sac.role("sac"))


def write_artery_ends(case: Case, ends_lps: np.ndarray) -> None:
    """Where a main artery stops inside the scan: an occlusion, or a gap that a vessel point can mend."""
    case.remove("artery_ends")
    if len(ends_lps):
        ends = case.ensure("artery_ends", "vtkMRMLMarkupsFiducialNode", "Artery ends")
        write_points(ends, ends_lps)
        style_markups(ends, CALIPER_COLOUR)
        for index in range(len(ends_lps)):
            ends.SetNthControlPointLabel(index, "Artery ends")
        ends.GetDisplayNode().SetPointLabelsVisibility(True)
        ends.GetDisplayNode().SetOccludedVisibility(True)
        ends.GetDisplayNode().SetOccludedOpacity(1.0)  # it lies inside the stump
        ends.SetLocked(True)


def write_growth(case: Case, growths: Sequence[LocalGrowth]) -> None:
    """Each dome in the colours of `GROWTH_SCALE`, over its sac."""
    for role in case.roles():
        if role.startswith("growth_"):
            case.remove(role)
    for number, growth in enumerate(growths):
        model = case.ensure(f"growth_{number}", "vtkMRMLModelNode", "Local growth")
        write_mesh(model, lifted(growth.sac, _GROWTH_LIFT_MM))
        channels = [
            np.interp(growth.outward_mm, list(GROWTH_SCALE), one) for one in zip(*GROWTH_SCALE.values(), strict=True)
        ]
        colours = numpy_to_vtk(np.rint(255 * np.column_stack(channels)).astype(np.uint8), deep=True)
        colours.SetName("Growth")
        model.GetPolyData().GetPointData().SetScalars(colours)
        with slicer.util.NodeModify(model.GetDisplayNode()) as look:
            look.SetActiveScalarName("Growth")
            look.SetScalarRangeFlag(look.UseDirectMapping)
            look.SetScalarVisibility(True)


def remove_sac(case: Case, sac: Sac) -> None:
    for part in ("sac", *PARTS):
        case.remove(sac.role(part))


def surfaces(case: Case) -> list[Any]:
    roles = ["lumen", *(sac.role("sac") for sac in read_sacs(case))]
    return [case.find(role) for role in roles if case.find(role)]


def selected(case: Case) -> int:
    """The number of the aneurysm whose markups are on show, or 0."""
    serials = [sac.serial for sac in read_sacs(case)]
    number = serials.index(case.get("selected")) + 1 if case.get("selected") in serials else len(serials)
    return number and (case.get("record")["aneurysms"][number - 1].get("same_sac_as") or number)


def select(case: Case, sac: Sac, neck_tool: NeckTool | None) -> None:
    case.set("selected", sac.serial)
    case.set("neck_tool", neck_tool)
    show_markups(case)


def show_markups(case: Case, held: Any = None) -> None:
    """Only the selected aneurysm's. Calipers make way for the curve's handles, and all for a `held` neck."""
    tool, selected_number = case.get("neck_tool"), 0 if case.get("editing") else selected(case)
    blinded, planning = case.get("blinded"), case.get("planning")
    for number, sac in enumerate(read_sacs(case), 1):
        chosen, is_moving = number == selected_number, is_neck(case, sac, held)
        for key in CALIPER_KEYS:
            if line := case.find(sac.role(key)):
                is_hidden = tool == NeckTool.CURVE or is_moving or (blinded and key not in sac.pinned)
                is_hidden = is_hidden or (planning and key != "width_mm")
                line.GetDisplayNode().SetVisibility(chosen and not is_hidden)
                line.GetDisplayNode().SetPointLabelsVisibility(not planning)  # a plan has labels of its own
                line.SetLocked(tool is not None)
        if curve := case.find(sac.role(NeckTool.CURVE)):
            curve.SetLocked(tool != NeckTool.CURVE)
            with slicer.util.NodeModify(curve.GetDisplayNode()) as look:
                look.SetVisibility(chosen and not blinded and (curve is held or not is_moving))
                look.SetOccludedVisibility(tool != NeckTool.CURVE)  # or a point behind the sac could be grabbed
                look.SetGlyphScale(_HANDLE_SCALE if tool == NeckTool.CURVE else _NO_HANDLE_SCALE)
        if not (chosen and tool == NeckTool.PLANE):
            case.remove(sac.role(NeckTool.PLANE))


def set_blinded(case: Case, blinded: bool) -> None:
    """For a rater, the automatic calipers and the neck curve are hidden."""
    if blinded != case.get("blinded", False):
        case.set("blinded", blinded)
        show_markups(case)


def set_planning(case: Case, planning: bool) -> None:
    """The calipers of the neck and the depth make way for those of a plan."""
    if planning != case.get("planning", False):
        case.set("planning", planning)
        show_markups(case)


def set_editing(case: Case, editing: bool) -> None:
    """For Segment Editor, slices show the segments' own outline in place of the wall, and no markup under the brush."""
    segmentation = case.find("segmentation")
    if not segmentation or editing == case.get("editing", False):
        return
    case.set("editing", editing)
    segmentation.GetDisplayNode().SetVisibility2DOutline(editing)
    for surface in surfaces(case):
        surface.GetDisplayNode().SetVisibility2D(not editing)
    show_markups(case)


def _write_model(case: Case, role: str, mesh: Mesh, segment: Segment) -> None:
    if not case.find(role):
        display = case.ensure(role, "vtkMRMLModelNode", segment.name).GetDisplayNode()
        display.SetVisibility2D(True)
        display.SetSliceIntersectionThickness(2)
        display.SetAmbient(0.15)
        display.SetSpecular(0.2)
        display.SetPower(20)
    model = case.find(role)
    if model.GetAttribute("NeuroCT.Segment") != segment.name:  # numbers shift when an aneurysm is removed
        model.SetAttribute("NeuroCT.Segment", segment.name)
        model.SetName(segment.name)
        model.GetDisplayNode().SetColor(segment.colour)
    write_mesh(model, mesh)
