"""`python -m Testing.Validation.timings`: the time of what surrounds a measurement, on phantoms.

Each job is timed in turn with the one that it is held against, and the best of a few runs counts.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import SimpleITK as sitk

from neuroct.aneurysm import measure_aneurysms
from neuroct.aneurysm.sac import recut_at_plane
from neuroct.files import read_scan
from neuroct.files.nrrd import write_volume
from neuroct.files.scans import ScanFile
from neuroct.phantoms.angiogram import aneurysm_phantom
from neuroct.phantoms.head import head_phantom
from neuroct.results.aneurysm import write_aneurysm_result
from neuroct.results.ventricles import write_ventricle_result
from neuroct.ventricles import VentricleParameters, measure_ventricles, with_parameters
from Testing.Unit.files.dicom_writer import write_series

RUNS, BATCH_CASES = 3, 24
NEUROCT = (sys.executable, "-c", "from neuroct.cli import main; main()")

Row = tuple[str, str, float, float]


def main() -> None:
    print("| job | seconds | held against | seconds | ratio |\n| --- | ---: | --- | ---: | ---: |")
    with TemporaryDirectory() as scratch:
        for rows in (_aneurysm, _ventricles, _commands):
            for job, other, seconds, other_seconds in rows(Path(scratch)):
                print(
                    f"| {job} | {seconds:.3f} | {other} | {other_seconds:.3f} | {seconds / other_seconds:.2f} |",
                    flush=True,
                )


def _aneurysm(folder: Path) -> Iterator[Row]:
    phantom = aneurysm_phantom()

    def click() -> object:
        return measure_aneurysms(phantom.scan, phantom.click_lps)

    result = click()
    (sac,) = result.aneurysms
    origin_lps, normal_lps = sac.neck.centre_lps + 0.5 * sac.neck.normal_lps, sac.neck.normal_lps
    yield "moving the neck", "the click", *_best(lambda: recut_at_plane(sac, origin_lps, normal_lps), click)
    scan = ScanFile(phantom.scan)
    yield (
        "writing an aneurysm's files and report",
        "the click",
        *_best(lambda: write_aneurysm_result(folder / "sac", result, scan), click),
    )


def _ventricles(folder: Path) -> Iterator[Row]:
    series = write_series(folder / "series", head_phantom(slice_mm=2.5, pixel_mm=0.45).scan)

    def read_with_itk() -> object:
        return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(series)))

    yield "reading 72 DICOM slices", "SimpleITK's series reader", *_best(lambda: read_scan(series), read_with_itk)
    scan, alphas = read_scan(series), count(0.4, 0.01)
    result = measure_ventricles(scan.volume)
    yield (
        "moving alpha",
        "the first run",
        *_best(
            lambda: with_parameters(result, VentricleParameters(alpha=next(alphas))),
            lambda: measure_ventricles(scan.volume),
        ),
    )
    yield (
        "writing ventricles with DICOM SEG and SR",
        "without",
        *_best(
            lambda: write_ventricle_result(folder / "head", result, scan),
            lambda: write_ventricle_result(folder / "head", result, ScanFile(scan.volume)),
        ),
    )


def _commands(folder: Path) -> Iterator[Row]:
    yield (
        "`neuroct --help`",
        '`python -c "import numpy"`',
        *_best(lambda: _run(*NEUROCT, "--help"), lambda: _run(sys.executable, "-c", "import numpy")),
    )
    write_volume(folder / "cta.nrrd", aneurysm_phantom().scan)
    cohort = folder / "cohort.csv"
    cohort.write_text("case,scan,l,p,s\n" + "".join(f"{case},cta.nrrd,0,0,0\n" for case in range(BATCH_CASES)))

    def batch(workers: str) -> Callable[[], None]:
        return lambda: _run(*NEUROCT, "batch", cohort, "--out", folder / workers, "--workers", workers)

    yield f"a batch of {BATCH_CASES} on one worker", "on two", *_best(batch("1"), batch("2"), runs=1)


def _best(job: Callable[[], object], other: Callable[[], object], runs: int = RUNS) -> tuple[float, float]:
    times = [(timeit(job, number=1), timeit(other, number=1)) for _ in range(runs)]
    return min(first for first, _ in times), min(second for _, second in times)


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
