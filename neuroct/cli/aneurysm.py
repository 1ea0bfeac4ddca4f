"""`neuroct aneurysm`."""

import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from neuroct.aneurysm.sac import Coil
from neuroct.cli.console import print_values, print_warnings
from neuroct.cli.method import run_with_options, with_run_options
from neuroct.cli.options import Out
from neuroct.files.aneurysm_points import read_aneurysm_points
from neuroct.report.rows import aneurysm_rows, as_text, planning_rows
from neuroct.runs.aneurysm import run_aneurysm
from neuroct.volume import RAS_TO_LPS

COIL = re.compile(r"(?:(?P<sac>\d+):)?(?P<wire>\d*\.?\d+)[x\N{MULTIPLICATION SIGN}](?P<length>\d*\.?\d+)")
CLICK_OPTIONS = "--lps, --ras or --points"

Click = tuple[float, float, float]


@with_run_options
def aneurysm(
    scan: Annotated[
        Path,
        typer.Argument(
            metavar="SCAN|MESH",
            readable=False,
            help="A CTA (DICOM, NRRD, NIfTI, MetaImage), or the lumen as a mask or a mesh (VTP, VTK, STL, PLY, OBJ).",
        ),
    ],
    out: Out,
    lps: Annotated[
        list[Click] | None,
        typer.Option(metavar="X Y Z", help="A point in the sac, in DICOM's mm. Repeat it for each sac."),
    ] = None,
    ras: Annotated[list[Click] | None, typer.Option(metavar="X Y Z", help="The same as Slicer shows it.")] = None,
    points: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A .mrk.json or .fcsv file. Points labelled vessel, background or bone correct the lumen, a closed "
            "curve or points labelled neck set a neck, and any other point is a click.",
        ),
    ] = None,
    coil: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WIRExLENGTH",
            help="A coil's thickness and length, both in mm, such as 0.254x120. Repeat it for each coil. "
            "With several sacs, put the number first: 2:0.254x120.",
        ),
    ] = None,
    **options: Any,
) -> None:
    """Find the sac and its neck around each click, and measure them."""
    clicks_lps = _clicks_lps(lps, ras, points)
    coils = _coils(coil or [], len(clicks_lps) + (len(read_aneurysm_points(points).clicks_lps) if points else 0))
    record = run_with_options(run_aneurysm, scan, clicks_lps, out, points=points, coils=coils, **options)
    for number, values in enumerate(record["aneurysms"], 1):
        if not values["same_sac_as"]:
            rows = aneurysm_rows(values, record["edited"], record["warnings"])
            location = [("Location", values["location"])] if values["location"] else []
            print_values(f"Aneurysm {number}", location + as_text(rows + planning_rows(values, record["warnings"])))
    print_warnings(record["warnings"])


def _clicks_lps(lps: list[Click] | None, ras: list[Click] | None, points: Path | None) -> np.ndarray:
    if (lps and ras) or not (lps or ras or points):
        raise typer.BadParameter("give one of them; only --points goes with another.", param_hint=CLICK_OPTIONS)
    clicks = np.array(ras) * RAS_TO_LPS if ras else np.reshape(lps or [], (-1, 3))
    if not np.isfinite(clicks).all():
        raise typer.BadParameter("give three finite numbers.", param_hint=CLICK_OPTIONS)
    return clicks


def _coils(texts: list[str], sacs: int) -> dict[int, list[Coil]]:
    coils: dict[int, list[Coil]] = {}
    for text in texts:
        if not (parts := COIL.fullmatch(text.replace(" ", "").lower())):
            raise typer.BadParameter(f"write '{text}' as thickness x length in mm: 0.254x120.", param_hint="--coil")
        if sacs > 1 and not parts["sac"]:
            raise typer.BadParameter(f"say which sac it is in, such as 1:{text}.", param_hint="--coil")
        coils.setdefault(int(parts["sac"] or 1), []).append(Coil(float(parts["wire"]), float(parts["length"])))
    return coils
