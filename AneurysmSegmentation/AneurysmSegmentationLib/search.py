"""What the scene keeps of a search for aneurysms: the candidates, and which of them the user has dismissed.

A candidate is accepted for as long as it has an aneurysm, so removing that, or cancelling its run, takes it back.
"""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

import numpy as np

from AneurysmSegmentationLib.sources import Source
from neuroct.aneurysm.detection import Detection
from neuroct.caution import Caution
from neuroct.results.detection import search_values
from neuroct.results.record import Record, warning_fields, warnings_of
from neuroct.scene.case import Case
from neuroct.scene.markups import read_points, same_points, style_markups, write_points
from neuroct.scene.volumes import set_window, share_volume
from neuroct.segments import CALIPER_COLOUR
from neuroct.volume import Volume

WITHOUT_BONE = "without_bone"
_SAME_SAC_IN_NECKS, _SAME_PLACE_MM = 0.4, 1.0


class Decision(StrEnum):
    OPEN = "undecided"
    ACCEPTED = auto()
    DISMISSED = auto()


@dataclass
class Candidate:
    """`entry` is as among the "candidates" of `result.json`, with its score, location and values."""

    entry: Record
    sac_centre_lps: list[float]
    dismissed: bool = False

    @property
    def click(self) -> list[float]:
        return self.entry["centre_lps"]

    def is_at(self, centre_lps: list[float]) -> bool:
        """Whether the sac with that centre is the same, measured from another click or on another outline."""
        reach_mm = max(_SAME_SAC_IN_NECKS * (self.entry.get("neck_mm") or 0), _SAME_PLACE_MM)
        return bool(np.linalg.norm(np.subtract(centre_lps, self.sac_centre_lps)) < reach_mm)


@dataclass
class Search:
    """Candidates are numbered from 1, likeliest first. `number` is that of the one on show, or 0.

    `values` has what else `result.json` says of a search, with the warnings.
    """

    scan_signature: list[float]
    values: Record
    candidates: list[Candidate] = field(default_factory=list)
    number: int = 0


def read_search(case: Case) -> Search | None:
    if not (stored := case.get("search")):
        return None
    return Search(**stored | {"candidates": [Candidate(**one) for one in stored["candidates"]]})


def write_search(case: Case, search: Search) -> None:
    case.set("search", vars(search) | {"candidates": [vars(one) for one in search.candidates]})


def search_of(detection: Detection, source: Source, earlier: Search | None) -> Search:
    """What was dismissed in an `earlier` search stays dismissed."""
    dismissed = [one for one in earlier.candidates if one.dismissed] if earlier else []
    warnings = [*(source.file.warnings if source.file else ()), *detection.warnings]
    values = search_values(detection) | warning_fields(warnings)
    search = Search(source.signature, values, number=min(len(detection.candidates), 1))
    for found, entry in zip(detection.candidates, values.pop("candidates"), strict=True):
        centre_lps = found.aneurysm.centre_lps.tolist()
        was_dismissed = any(one.is_at(centre_lps) for one in dismissed)
        search.candidates.append(Candidate(entry, centre_lps, was_dismissed))
    return search


def with_search(record: Record, search: Search, decided: list[Decision]) -> Record:
    """So that an export says what else was found, and what the reader made of it."""
    candidates = [one.entry | {"decision": str(why)} for one, why in zip(search.candidates, decided, strict=True)]
    warnings = [*warnings_of(record), *warnings_of(search.values)]
    if undecided := [str(number) for number, decision in enumerate(decided, 1) if decision is Decision.OPEN]:
        text = f"No reader has accepted or dismissed candidate {' or '.join(undecided)} of the search for aneurysms."
        warnings.append(Caution("candidates_undecided", text))
    return record | search.values | {"candidates": candidates} | warning_fields(warnings)


def decisions(case: Case, search: Search) -> list[Decision]:
    clicks_lps = read_points(case.find("clicks"))
    sacs = [
        entry["centre_lps"] for entry in case.get("record", {}).get("aneurysms", []) if entry["volume_mm3"] is not None
    ]

    def decision(candidate: Candidate) -> Decision:
        if any(same_points(click, candidate.click) for click in clicks_lps) or any(map(candidate.is_at, sacs)):
            return Decision.ACCEPTED
        return Decision.DISMISSED if candidate.dismissed else Decision.OPEN

    return [decision(candidate) for candidate in search.candidates]


def write_without_bone(case: Case, arteries: Volume) -> None:
    node = case.ensure(WITHOUT_BONE, "vtkMRMLScalarVolumeNode", "Arteries without bone")
    set_window(node, arteries.voxels.min(), arteries.voxels.max())  # first, or Slicer would take long to choose one
    share_volume(node, arteries)


def mark(case: Case, candidates: dict[int, Candidate]) -> None:
    """A cross and its number on each of these, and on no other."""
    if not candidates:
        case.remove("candidates")
        return
    marks = case.find("candidates") or _new_marks(case)
    write_points(marks, np.array([candidate.click for candidate in candidates.values()]))
    for index, label in enumerate(map(str, candidates)):
        if marks.GetNthControlPointLabel(index) != label:
            marks.SetNthControlPointLabel(index, label)


def _new_marks(case: Case) -> Any:
    marks = case.ensure("candidates", "vtkMRMLMarkupsFiducialNode", "Candidates")
    style_markups(marks, CALIPER_COLOUR, glyph_scale=4.0, text_scale=4.0)
    marks.SetLocked(True)
    display = marks.GetDisplayNode()
    display.SetGlyphType(display.CrossDot2D)
    display.SetPointLabelsVisibility(True)
    display.SetOccludedVisibility(True)
    display.SetOccludedOpacity(1.0)
    return marks
