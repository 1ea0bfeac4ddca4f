"""Writes a measurement into the scene: models, markups, segments and the record."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from AneurysmSegmentationLib import display, maps, markups, segments
from AneurysmSegmentationLib.corrections import Measurement
from AneurysmSegmentationLib.inputs import Inputs, retire_clicks
from AneurysmSegmentationLib.sacs import Sac, read_sacs, sacs_at, write_sacs
from AneurysmSegmentationLib.sources import Source
from neuroct.caution import code_of
from neuroct.errors import InputError
from neuroct.quantity import SAC_QUANTITIES
from neuroct.report.rows import unchanged_keys
from neuroct.results.aneurysm import aneurysm_record
from neuroct.results.record import Record
from neuroct.scene.case import Case


def write_run(case: Case, source: Source, inputs: Inputs, run: Measurement, *, keep_corrections: bool) -> Measurement:
    """A new outline. Gives it with the corrections that the user had made."""
    sacs, from_segments = _sacs_of(case, inputs), case.get("segmentation_edited")
    with suppress(InputError):
        run.adopt_moved_markups(case, sacs, None)  # while the run was under way
    for sac, aneurysm in zip(sacs, run.automatic, strict=True):
        if not keep_corrections:
            sac.neck, sac.pinned, sac.views, sac.handles = {}, {}, {}, []
        if not (from_segments and sac.automatic):
            sac.automatic = aneurysm.values
        sac.wall_sd_mm = aneurysm.search.wall_sd_mm if aneurysm.search else 0.0
    case.set("request", inputs.stored)
    case.set("scan_was_transformed", case.scan_node.GetParentTransformNode() is not None)
    if not from_segments:
        case.set("scan_warnings", _with_codes(run.result.scan_warnings))
        case.set("unedited_values", {str(sac.serial): sac.automatic for sac in sacs})
    if source.file:  # a model from elsewhere shows itself
        display.write_lumen(case, run.result)
    display.write_artery_ends(case, run.result.artery_ends_lps)
    maps.update_maps(case, run.result)
    retire_clicks(case)
    corrected = run.with_earlier_corrections(sacs)
    write_corrections(case, source, corrected, sacs, repaint=True)
    return corrected


def write_corrections(case: Case, source: Source, shown: Measurement, sacs: Sequence[Sac], *, repaint: bool) -> None:
    """`repaint` is for a neck that has moved: the segments of a whole arterial tree take a while."""
    aneurysms = shown.result.shown
    for number, sac in enumerate(sacs, 1):
        sac.found_location = None if repaint else sac.found_location
        if aneurysm := aneurysms.get(number):
            sac.warnings = _with_codes(aneurysm.warnings)
            markups.draw(case, sac, aneurysm, f" {number}" if len(aneurysms) > 1 else "")
        else:  # a second click in a sac
            display.remove_sac(case, sac)
    if repaint and not source.is_lumen:
        segments.write(case, source.scan, shown.result)
    write_sacs(case, sacs)
    write_preview(case, source, shown, sacs, held=None)


def write_preview(case: Case, source: Source, shown: Measurement, sacs: Sequence[Sac], held: Any) -> None:
    """The part that follows a markup while the mouse has it `held`: the sacs' models, and the values."""
    for number, aneurysm in shown.result.shown.items():
        if held is None or markups.is_neck(case, sacs[number - 1], held):
            display.write_sac(case, sacs[number - 1], number, aneurysm)
    edited = Inputs.measured(case).given_by_user if shown.result.parameters else []
    edited += ["segmentation"] if case.get("segmentation_edited") else []
    notes = [sac.notes for sac in sacs]
    record = aneurysm_record(shown.result, source.file, compute_seconds=shown.seconds, notes=notes, edited=edited)
    for entry, sac in zip(record["aneurysms"], sacs, strict=True) if "segmentation" in edited else ():
        before = case.get("unedited_values", {}).get(str(sac.serial), {})
        entry["unchanged_by_edits"] = unchanged_keys(SAC_QUANTITIES, entry, before)
    case.set("record", _located(record, sacs))
    case.set("is_preview", held is not None)
    display.show_markups(case, held)


def write_locations(case: Case, locations: Sequence[str]) -> None:
    sacs = read_sacs(case)
    for sac, location in zip(sacs, locations, strict=True):
        sac.found_location = location
    write_sacs(case, sacs)
    case.set("record", _located(case.get("record"), sacs))


def clear(case: Case) -> None:
    """Remove the result, when nothing is left to measure."""
    for sac in read_sacs(case):
        display.remove_sac(case, sac)
    for role in ("lumen", "artery_ends", "segmentation", "table"):
        case.remove(role)
    maps.remove_maps(case)
    for key in ("sacs", "request", "record", "segmentation_edited", "unedited_values", "neck_tool"):
        case.set(key, None)


def _located(record: Record, sacs: Sequence[Sac]) -> Record:
    """A location that the user gave is there already, and stays."""
    for entry, sac in zip(record["aneurysms"], sacs, strict=True):
        if sac.location is None and sac.found_location is not None:
            entry["location"] = sac.found_location
    return record


def _with_codes(warnings: Sequence[str]) -> dict[str, str]:
    return {sentence: code_of(sentence) for sentence in warnings}


def _sacs_of(case: Case, inputs: Inputs) -> list[Sac]:
    """One for each click. Those whose click has gone are removed, and the newest is selected."""
    known = read_sacs(case)
    sacs = sacs_at(inputs.clicks_lps, known)
    for gone in (sac for sac in known if sac not in sacs):
        display.remove_sac(case, gone)
    if new := [sac for sac in sacs if sac not in known]:
        case.set("selected", new[-1].serial)
        case.set("neck_tool", None)
    return sacs
