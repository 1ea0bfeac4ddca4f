"""The earlier result that a case is compared with: another scan's in the same scene, or an exported one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from neuroct.caution import Caution
from neuroct.errors import InputError
from neuroct.progress import Progress, part_of
from neuroct.results.record import Record, read_result
from neuroct.scene.case import Case
from neuroct.scene.logic import CaseLogic
from neuroct.scene.patients import patient_id
from neuroct.scene.task import Task
from neuroct.studies.follow_up import Course, DifferentPatients, Visit, follow_course, read_visit
from neuroct.studies.follow_up.comparison import Pairs
from neuroct.studies.follow_up.visit import dicom_attribute

OTHER_ID = Caution(
    "other_patient_id", "The two scans have different patient IDs. The user took them for one patient's."
)


def choose_earlier(case: Case, earlier: Any) -> None:
    """A scan, the path of a `result.json`, or None. The scene keeps a file's values, in case the file is moved."""
    is_file = isinstance(earlier, Path)
    case.set("earlier_result", read_result(earlier) if is_file else None)
    case.set("earlier_name", earlier.parent.name if is_file else None)
    case.set("earlier_path", str(earlier) if is_file else None)
    case.assign("earlier_scan", None if is_file else earlier)
    case.set("same_patient", False)


def earlier_record(logic: CaseLogic, case: Case) -> Record | None:
    """Values that are out of date are not compared."""
    if scan := case.find("earlier_scan"):
        return None if logic.outdated(scan) else logic.record(scan)
    return case.get("earlier_result")


def comparing(logic: CaseLogic, case: Case, pairs: Pairs = ()) -> Task[Course]:
    scan, same_patient = case.find("earlier_scan"), case.get("same_patient", False)
    earlier, earlier_id = (logic.visit(scan), patient_id(scan)) if scan else _exported(case)
    later, identifiers = logic.visit(case.scan_node), {earlier_id, patient_id(case.scan_node)} - {""}

    def compare(progress: Progress) -> Course:
        if len(identifiers) > 1 and not same_patient:
            raise DifferentPatients(
                "The two scans have different patient IDs. If they are one patient's, tick Same patient."
            )
        visits = [earlier(part_of(progress, 0, 0.3)), later(part_of(progress, 0.3, 0.6))]
        progress("Aligning the two results", 0.6)
        course = follow_course(visits, pairs, same_patient=same_patient)
        if len(identifiers) < 2:
            return course
        follow_up = course.comparisons[0, 1]
        return replace(course, comparisons={(0, 1): replace(follow_up, warnings=(OTHER_ID, *follow_up.warnings))})

    return Task(compare)


def _exported(case: Case) -> tuple[Callable[[Progress], Visit], str]:
    """With its anatomy and its patient's ID, for as long as its folder holds the same result."""
    record, path = case.get("earlier_result"), Path(case.get("earlier_path", ""))
    with suppress(InputError):
        if read_result(path) == record:
            return lambda _progress: read_visit(path), dicom_attribute(path, "PatientID")
    return lambda _progress: Visit(record), ""
