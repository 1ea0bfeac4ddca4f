"""Whole commands with their default settings, each in a new interpreter."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from neuroct.files.tables import write_table
from Testing.Validation.timings.inputs import CLICK_LPS, CROP_SHAPE, THICK_SHAPE, USUAL, Inputs, shown
from Testing.Validation.timings.meter import Cost, Row, cost_of_python

NEUROCT = ("-c", "from neuroct.cli import main; main()")
CLICK = ("--lps", *CLICK_LPS)

neuroct = partial(cost_of_python, *NEUROCT)


def rows(inputs: Inputs, out: Path) -> Iterator[Row]:
    yield Row("`--help`", neuroct("--help"), '`python -c "import numpy"`', cost_of_python("-c", "import numpy"))
    yield from _aneurysms(inputs, out)
    yield from _ventricles(inputs, out)
    yield from _studies(inputs, out)


def batch_rows(inputs: Inputs, out: Path) -> Iterator[Row]:
    """The start-up takes as long on two workers as on one, so the gain depends on the size of the cohort."""
    out.mkdir()
    clicks = {"scan": str(inputs.cta(CROP_SHAPE).absolute()), **dict(zip("lps", CLICK_LPS, strict=True))}
    heads = {"scan": str(inputs.head(THICK_SHAPE).absolute())}
    for name, row, cases in (("clicks", clicks, 32), ("heads", heads, 12), ("heads", heads, 48)):
        write_table(out / "cohort.csv", ["case", *row], [{"case": number, **row} for number in range(cases)])
        one, two = (_batch(out / "cohort.csv", out / name, workers) for workers in (1, 2))
        yield Row(f"{cases} {name} on two workers", two)
        yield Row(f"{cases} {name} on one worker", one, "two workers", two)
    yield Row("The same again, with nothing left to do", neuroct("batch", out / "cohort.csv", "--out", out / "heads"))


def _batch(cohort: Path, out: Path, workers: int) -> Cost:
    forget = partial(shutil.rmtree, out, ignore_errors=True)
    return neuroct("batch", cohort, "--out", out, "--workers", workers, before=forget)


def _aneurysms(inputs: Inputs, out: Path) -> Iterator[Row]:
    size = inputs.size
    lumens = {
        f"mesh of {size.faces:,} faces": inputs.mesh(".stl"),
        f"DICOM, {shown(size.shape)}": inputs.cta_series(size.shape),
        f"NRRD, {shown(size.shape)}": inputs.cta(size.shape),
        f"NRRD, {shown(CROP_SHAPE)}": inputs.cta(CROP_SHAPE),
    }
    for name, path in lumens.items():
        yield Row(f"`aneurysm`, {name}", neuroct("aneurysm", path, *CLICK, "--out", out / "sac"))
    training = ("--training", inputs.training_set(".json"))
    cost = neuroct("aneurysm", inputs.cta(CROP_SHAPE), *CLICK, *training, "--out", out / "trained")
    yield Row(f"The same with {size.training_points:,} training points", cost)


def _ventricles(inputs: Inputs, out: Path) -> Iterator[Row]:
    shape = inputs.head_shapes[0]
    if inputs.size is USUAL:
        yield Row(
            f"`ventricles`, NRRD, {shown(shape)}", neuroct("ventricles", inputs.head(shape), "--out", out / "head")
        )
    for each in inputs.head_shapes:
        cost = neuroct("ventricles", inputs.head_series(each), "--out", out / "head")
        yield Row(f"`ventricles`, DICOM, {shown(each)}", cost)
    cost = neuroct("alpha", inputs.head(shape), inputs.outline(shape), "--out", out / "alpha")
    yield Row(f"`alpha`, {shown(shape)}", cost)


def _studies(inputs: Inputs, out: Path) -> Iterator[Row]:
    """They take the results that `_aneurysms` left."""
    size, training = inputs.size, out / "training.json"
    shutil.copy(inputs.training_set(".json"), training)
    cost = neuroct("train", inputs.cta(CROP_SHAPE), out / "sac" / "segmentation.seg.nrrd", "--out", training)
    yield Row(f"`train`, adding a scan to {size.training_points:,} points", cost)
    cost = neuroct("agreement", inputs.ratings(), "--out", out / "agreement")
    yield Row(f"`agreement`, {size.rated_cases} cases", cost)
    yield Row("`compare`", neuroct("compare", out / "sac", out / "trained", "--out", out / "compare"))
