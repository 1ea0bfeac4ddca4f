"""Correcting a result and writing it, each held against the measurement that it follows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from neuroct.aneurysm import measure_aneurysms
from neuroct.aneurysm.planning import Planner
from neuroct.aneurysm.sac import recut_at_plane
from neuroct.files import ScanFile, read_scan
from neuroct.files.dicom.export import write_dicom
from neuroct.files.nrrd import write_segmentation
from neuroct.report.aneurysm import aneurysm_report
from neuroct.report.ventricles import ventricle_report
from neuroct.results.aneurysm import write_aneurysm_result
from neuroct.results.planning import with_planning
from neuroct.results.record import Record
from neuroct.results.ventricles import report_fit, write_ventricle_result
from neuroct.segments import VENTRICLES, Segment, aneurysm_segments
from neuroct.ventricles import VentricleParameters, measure_ventricles, with_parameters
from neuroct.volume import Volume
from Testing.Validation.timings.inputs import CLICK_LPS, Inputs, Shape, shown
from Testing.Validation.timings.meter import Cost, Row, cost_of

Jobs = Mapping[str, Callable[[], object]]


def rows(inputs: Inputs, out: Path) -> Iterator[Row]:
    yield from _aneurysm(inputs, inputs.size.shape, out / "aneurysm")
    yield from _ventricles(inputs, inputs.head_shapes[0], out / "ventricles")


def _aneurysm(inputs: Inputs, shape: Shape, out: Path) -> Iterator[Row]:
    scan = read_scan(inputs.cta_series(shape))
    result, first = _result_and_cost(partial(measure_aneurysms, scan.volume, CLICK_LPS))
    record, (sac,) = write_aneurysm_result(out, result, ScanFile(scan.volume)), result.aneurysms
    normal_lps = sac.neck.normal_lps
    planner = Planner(result, scan.volume)
    jobs = {
        "Naming and planning": lambda: with_planning(record, result, Planner(result, scan.volume)),
        "Moving the neck": partial(recut_at_plane, sac, sac.neck.centre_lps + normal_lps / 2, normal_lps),
        "The report": partial(aneurysm_report, result, scan.volume, record, planner),
        **_label_jobs(out, scan, result.labels, aneurysm_segments(1), record),
    }
    yield from _held_against(f"A click in {shown(shape)}", first, jobs)


def _ventricles(inputs: Inputs, shape: Shape, out: Path) -> Iterator[Row]:
    scan, alphas = read_scan(inputs.head_series(shape)), count(0.4, 0.01)
    result, first = _result_and_cost(partial(measure_ventricles, scan.volume))
    record = write_ventricle_result(out, result, ScanFile(scan.volume))
    drawn = result.ventriculogram.intracranial, result.labels, result.indices, report_fit(result)
    jobs = {
        "Moving alpha": lambda: with_parameters(result, VentricleParameters(alpha=next(alphas))),
        "The report": partial(ventricle_report, record, scan.volume, *drawn),
        **_label_jobs(out, scan, result.labels, VENTRICLES, record),
    }
    yield from _held_against(f"Ventricles in {shown(shape)}", first, jobs)


def _label_jobs(out: Path, scan: ScanFile, labels: Volume, segments: Sequence[Segment], record: Record) -> Jobs:
    def export() -> None:
        if refusals := write_dicom(out, scan.dicom, scan.volume, labels, segments, record):
            raise RuntimeError(refusals)

    return {
        "`segmentation.seg.nrrd`": partial(write_segmentation, out / "a.seg.nrrd", labels, segments, scan.volume),
        "DICOM SEG and SR": export,
    }


def _result_and_cost(measure: Callable[[], object]) -> tuple:
    results = {}
    cost = cost_of(lambda: results.update(last=measure()))
    return results["last"], cost


def _held_against(title: str, first: Cost, jobs: Jobs) -> Iterator[Row]:
    yield Row(f"**{title}**", first)
    for name, job in jobs.items():
        yield Row(name, cost_of(job), "measuring", first)
