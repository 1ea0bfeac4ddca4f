"""What leaves the scene: the result folder, and a rater's rows in an agreement table."""

from collections.abc import Callable
from pathlib import Path

from AneurysmSegmentationLib.runs import Run
from AneurysmSegmentationLib.sacs import CALIPER_KEYS, Sac, corrected, read_sacs
from AneurysmSegmentationLib.values import values_of
from neuroct.errors import InputError
from neuroct.progress import Progress, part_of
from neuroct.results.aneurysm import write_aneurysm_result
from neuroct.results.record import Record
from neuroct.scene.case import Case
from neuroct.scene.task import Task

_RESTORED = 0.2  # how far an export has come once the run is at hand


def exporting(case: Case, restore: Callable[[Progress], Run], folder: Path | str) -> Task[Record]:
    sacs, edited = read_sacs(case), case.get("record")["edited"]

    def write(progress: Progress) -> Record:
        run = restore(part_of(progress, 0, _RESTORED))
        return write_aneurysm_result(
            folder,
            corrected(run, sacs),
            run.source.file,
            compute_seconds=run.seconds,
            notes=[sac.notes for sac in sacs],
            edited=edited,
            progress=part_of(progress, _RESTORED, 1),
        )

    return Task(write)


def pinned_lengths(case: Case, index: int, sac: Sac, *, projected: bool) -> dict[str, float]:
    values = values_of(case.get("record"), index, sac)
    lengths = {key: values[key].projected_mm if projected else values[key].row.value for key in sac.pinned}
    known = {key: length for key, length in lengths.items() if length is not None}
    if known != lengths:
        raise InputError("A caliper was pinned without a view, so it has no projected length. Pin it again.")
    return known


def automatic_lengths(sac: Sac) -> dict[str, float]:
    return {key: length for key in CALIPER_KEYS if (length := sac.automatic.get(key)) is not None}
