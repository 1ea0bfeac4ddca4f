"""What a user waits for most, each beside the job that it is held against. They take turns, to meet the same load."""

import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from neuroct.aneurysm.supplied import supplied_lumen
from neuroct.aneurysm.tree import find_centerlines, name_arteries
from neuroct.files import read_labels
from Testing.Validation.timings.commands import NEUROCT
from Testing.Validation.timings.inputs import CLICK_LPS, THICK_SHAPE, Inputs
from Testing.Validation.timings.meter import Row, cost_of, costs_in_turn

ROOT = Path(__file__).parents[3]
IMPORTS = {
    "`import SimpleITK, vtk` and reading": "import SimpleITK as sitk, vtk",
    "the same with two of VTK's modules": "import SimpleITK as sitk, vtkmodules.vtkFiltersCore, vtkmodules.vtkIOXML",
}


class Scans(NamedTuple):
    """Where one is None, a phantom stands in. Without a `tree`, that is the lumen which `vessels` found."""

    cta: Path | None
    click_lps: Sequence[float] | None
    head: Path | None
    tree: Path | None


def rows(scans: Scans, inputs: Inputs, out: Path) -> Iterator[Row]:
    cta, head = scans.cta or inputs.cta(inputs.size.shape), scans.head or inputs.head_series(THICK_SHAPE)
    click = (*NEUROCT, "aneurysm", cta, "--lps", *(scans.click_lps or CLICK_LPS), "--out", out / "sac")
    yield from _against_reading("`aneurysm`", click, cta)
    ventricles = (*NEUROCT, "ventricles", head, "--out", out / "earlier")
    yield from _against_reading("`ventricles`, with its DICOM export", ventricles, head)
    comparing = (*NEUROCT, "compare", out / "earlier", out / "later", "--out", out / "change")
    measuring, cost = costs_in_turn([(*ventricles[:-1], out / "later"), comparing])
    yield Row("`compare` of two heads, with its report", cost, "`ventricles`", measuring)
    vessels, detect = costs_in_turn([(*NEUROCT, name, cta, "--out", out / name) for name in ("vessels", "detect")], 2)
    yield Row("`detect`", detect, "`vessels`", vessels)
    surface = partial(supplied_lumen, read_labels(scans.tree or out / "vessels" / "segmentation.seg.nrrd"))
    lumen = surface().lumen
    yield Row(
        "Named centerlines of a tree's surface, in Python", cost_of(lambda: name_arteries(find_centerlines(lumen)))
    )
    yield Row("That surface, from its mask", cost_of(surface))


def print_panel_table(slicer: Path, *, large: bool) -> None:
    modules = ("--additional-module-paths", "AneurysmSegmentation", "VentriclePVE")
    script = ("--python-script", "Testing/Validation/panel_timings.py", *["--large"] * large)
    ended = subprocess.run([slicer, "--testing", *modules, *script], cwd=ROOT, capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(ended.stdout + ended.stderr)
    print("\nThe panels, on phantoms:\n", *(line for line in ended.stdout.splitlines() if line[:1] == "|"), sep="\n")


def _against_reading(job: str, command: Sequence[object], scan: Path) -> Iterator[Row]:
    files = f"sitk.ImageSeriesReader.GetGDCMSeriesFileNames({str(scan)!r})" if scan.is_dir() else repr(str(scan))
    scripts = [("-c", f"{imports}; sitk.ReadImage({files})") for imports in IMPORTS.values()]
    cost, *others = costs_in_turn([command, *scripts])
    return (Row(job, cost, name, other) for name, other in zip(IMPORTS, others, strict=True))
