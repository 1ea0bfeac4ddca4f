"""Writes a run and its corrections into the scene, and says whether what is there still holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from AneurysmSegmentationLib import display, maps, markups, moves, segments
from AneurysmSegmentationLib.clicks import retire_clicks
from AneurysmSegmentationLib.request import Request
from AneurysmSegmentationLib.runs import Run
from AneurysmSegmentationLib.sacs import Sac, corrected, read_sacs, sacs_at, write_sacs
from AneurysmSegmentationLib.sources import Source
from AneurysmSegmentationLib.values import write_values
from neuroct.aneurysm import AneurysmResult
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.results.aneurysm import aneurysm_values
from neuroct.results.record import new_record
from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.scans import is_unchanged

NOT_MEASURED = "Click an aneurysm first."
SCAN_CHANGED = "The scan has been moved or changed since it was measured. Measure again."
SEGMENTS_CHANGED = "The segments have been edited since they were measured. Measure again."
REQUEST_CHANGED = "The clicks, points or parameters have changed since the scan was measured. Measure again."
MARKUPS_MOVED = "A caliper or the neck has been moved, and the values have yet to follow."


@dataclass
class Shown:
    """A run, and the sacs that the models and the segments show of it: only what differs is written again.

    `stamp` counts the case's runs, so a run that a script made meanwhile is noticed.
    """

    run: Run
    stamp: int
    modelled: Sequence[Mesh | None] | None = None
    painted: Sequence[Mesh | None] | None = None


def has_result(case: Case) -> bool:
    """Deleting an edited segmentation takes the result with it: nothing else can tell what was measured."""
    return case.get("request") is not None and bool(case.find("segmentation") or not case.get("segmentation_edited"))


def outdated(case: Case, source: Source) -> str | None:
    if not has_result(case):
        return NOT_MEASURED
    if not is_unchanged(source.signature, case.get("scan_signature")):
        return SCAN_CHANGED
    if edits.has_unmeasured_edits(case):
        return SEGMENTS_CHANGED
    request, measured = Request.of(case), case.get("request")
    has_method = not (source.is_lumen or case.get("segmentation_edited"))
    if not request.same_clicks(measured) or (has_method and not request.same_method(measured)):
        return REQUEST_CHANGED
    return MARKUPS_MOVED if any(moves.moved_parts(case, sac) for sac in read_sacs(case)) else None


def store_run(case: Case, run: Run, *, segmentation_edited: bool, keep_corrections: bool) -> Shown:
    sacs = _sacs_of(case, run)
    with suppress(InputError):  # the result will say that the neck misses the sac
        moves.adopt_moved(case, run, sacs, None)  # while the run was under way
    for sac, aneurysm in zip(sacs, run.result.aneurysms, strict=True):
        if not keep_corrections:
            sac.neck, sac.pinned, sac.views = {}, {}, {}
        if not (segmentation_edited and sac.automatic):
            sac.automatic = aneurysm.values
    _store_inputs(case, run, segmentation_edited)
    if run.source.file:  # a model from elsewhere shows itself
        display.write_lumen(case, run.result)
    maps.update_maps(case, run.result)
    retire_clicks(case)
    shown = Shown(run, case.get("stamp"))
    store_corrections(case, shown, sacs)
    return shown


def store_corrections(case: Case, shown: Shown, sacs: Sequence[Sac], held: Any = None) -> None:
    """`held` is a markup that the mouse is dragging. Segments and table wait until it lets go."""
    run, result = shown.run, corrected(shown.run, sacs)
    meshes = [aneurysm.sac for aneurysm in result.aneurysms]
    for index, (sac, aneurysm) in enumerate(zip(sacs, result.aneurysms, strict=True)):
        if shown.modelled is None or shown.modelled[index] is not aneurysm.sac:
            display.write_sac(case, sac, index + 1, aneurysm)
        markups.draw(case, sac, aneurysm, f" {index + 1}" if len(sacs) > 1 else "", held)
    shown.modelled = meshes
    if not (held or run.source.is_lumen or shown.painted == meshes):
        segments.write(case, run, result)
        shown.painted = meshes
    write_sacs(case, sacs)
    display.show_markups(case, held)
    _store_record(case, run, result, sacs)
    if not held:
        write_values(case)


def clear(case: Case) -> None:
    """Remove the result, when nothing is left to measure."""
    for sac in read_sacs(case):
        display.remove_sac(case, sac)
    for role in ("lumen", "segmentation", "table"):
        case.remove(role)
    maps.remove_maps(case)
    write_sacs(case, [])
    for key in ("request", "record", "segmentation_edited", "neck_tool"):
        case.set(key, None)


def _sacs_of(case: Case, run: Run) -> list[Sac]:
    """One for each of the run's clicks. Those whose click has gone are removed, and the newest is selected."""
    known = read_sacs(case)
    sacs = sacs_at(run.request.clicks_lps, known)
    for gone in (sac for sac in known if sac not in sacs):
        display.remove_sac(case, gone)
    if new := [sac for sac in sacs if sac not in known]:
        case.set("selected", new[-1].serial)
        case.set("neck_tool", None)
    return sacs


def _store_inputs(case: Case, run: Run, segmentation_edited: bool) -> None:
    """What it takes to tell later whether the run still holds, and to repeat it."""
    case.set("stamp", case.get("stamp", 0) + 1)
    case.set("request", run.request.stored)
    case.set("scan_signature", run.source.signature)
    case.set("scan_was_transformed", case.scan_node.GetParentTransformNode() is not None)
    case.set("segmentation_edited", segmentation_edited)
    case.set("uncorrected", [aneurysm.values for aneurysm in run.result.aneurysms])
    if not segmentation_edited:
        case.set("scan_warnings", run.result.scan_warnings)


def _store_record(case: Case, run: Run, result: AneurysmResult, sacs: Sequence[Sac]) -> None:
    request, segmented = run.request, result.parameters is not None
    edited = {
        "points": segmented and any(map(len, request.points.values())),
        "segmentation": case.get("segmentation_edited"),
        "training_set": segmented and (request.training["loaded"] or not request.training["bundled"]),
    }
    values = {
        "aneurysms": [aneurysm_values(one, sac.notes) for one, sac in zip(result.aneurysms, sacs, strict=True)],
        "lumen_hu": result.lumen_hu,
        "edited": [name for name, is_so in edited.items() if is_so],
    }
    workflow = "aneurysm" if sacs else "vessels"
    case.set("record", new_record(workflow, values, result.warnings, result.parameters, run.source.file, run.seconds))
