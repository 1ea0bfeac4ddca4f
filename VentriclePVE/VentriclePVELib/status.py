"""Whether a stored result still describes what is in the scene."""

from neuroct.scene import edits
from neuroct.scene.case import Case
from neuroct.scene.scans import SceneScan, is_unchanged
from neuroct.ventricles import VentricleParameters
from VentriclePVELib import calipers, stored
from VentriclePVELib.points import placed_points, same_point_lists

NOT_MEASURED = "Press Apply first."
SCAN_CHANGED = "The scan has been moved or changed since it was measured. Press Apply."
SEGMENTS_CHANGED = "The segments have been edited since they were measured. Press Measure edits."
INPUTS_CHANGED = "The points or parameters have been changed since the scan was measured. Press Apply."


def outdated(case: Case, scan: SceneScan) -> str | None:
    if not stored.has_result(case):
        return NOT_MEASURED
    if scan_changed(case, scan):
        return SCAN_CHANGED
    if edits.has_unmeasured_edits(case):
        return SEGMENTS_CHANGED
    if case.get("segmentation_edited"):
        return None  # the user's segments depend on no input
    same_parameters = case.parameters(VentricleParameters()) == stored.measured_parameters(case)
    return None if same_parameters and same_point_lists(placed_points(case), case.get("points")) else INPUTS_CHANGED


def scan_changed(case: Case, scan: SceneScan) -> bool:
    return stored.has_result(case) and not is_unchanged(scan.signature, case.get("scan_signature"))


def has_work_to_lose(case: Case, scan: SceneScan) -> bool:
    """Dragged calipers outlast a new run, unless the scan is no longer where they are."""
    return edits.has_edits(case) or (scan_changed(case, scan) and bool(calipers.dragged_calipers(case)))
