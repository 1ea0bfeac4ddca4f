"""One result of a follow-up, with as much of its anatomy as it kept."""

import datetime
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.results.folder import INTRACRANIAL, SEGMENTATION
from neuroct.results.record import Record, read_result
from neuroct.volume import Volume


@dataclass(frozen=True, eq=False)
class Visit:
    """`sacs` has an entry for each of the record's aneurysms. `intracranial` holds the HU inside the skull."""

    record: Record
    lumen: Mesh | None = None
    sacs: tuple[Mesh | None, ...] = ()
    labels: Volume | None = None
    intracranial: Volume | None = None
    date: datetime.date | None = None


def read_visit(path: Path | str, date: datetime.date | None = None) -> Visit:
    """From a result's folder or its `result.json`. What the folder lacks is left out of the comparison."""
    record, folder = read_result(path), _folder_of(path)
    files = {name: folder / name for name in record["files"] if (folder / name).is_file()}
    if record["workflow"] == "aneurysm" and "lumen.vtp" in files:
        from neuroct.files.meshes import read_mesh

        names = (f"sac_{number}.vtp" for number in range(1, len(record["aneurysms"]) + 1))
        sacs = tuple(read_mesh(files[name]) if name in files else None for name in names)
        return Visit(record, read_mesh(files["lumen.vtp"]), sacs, date=date)
    if {INTRACRANIAL, SEGMENTATION} <= files.keys():
        from neuroct.files import read_labels, read_scan

        labels, intracranial = read_labels(files[SEGMENTATION]), read_scan(files[INTRACRANIAL]).volume
        return Visit(record, labels=labels, intracranial=intracranial, date=date)
    return Visit(record, date=date)


def study_date(path: Path | str) -> datetime.date:
    if text := dicom_attribute(path, "StudyDate"):
        return datetime.date.fromisoformat(text)
    raise InputError(f"{_folder_of(path).name} holds no DICOM file with a date. Give the dates with --date.")


def dicom_attribute(path: Path | str, keyword: str) -> str:
    """From the result's DICOM files, the only ones that say whose scan it was and when. Empty if none has it."""
    import pydicom

    for file in (_folder_of(path) / name for name in read_result(path)["files"] if name.endswith(".dcm")):
        with suppress(OSError, pydicom.errors.InvalidDicomError):
            if text := pydicom.dcmread(file, specific_tags=[keyword]).get(keyword):
                return str(text)
    return ""


def _folder_of(path: Path | str) -> Path:
    return Path(path) if Path(path).is_dir() else Path(path).parent
