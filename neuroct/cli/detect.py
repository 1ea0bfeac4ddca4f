"""`neuroct detect`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from neuroct.aneurysm.detection import LEAST_SCORE, NOT_RULED_OUT
from neuroct.cli.console import print_values, print_warnings
from neuroct.cli.method import run_with_options, with_run_options
from neuroct.cli.options import Out
from neuroct.report.candidates import HEADINGS, candidate_table
from neuroct.runs.detection import run_detect


@with_run_options
def detect(
    scan: Annotated[
        Path,
        typer.Argument(
            metavar="SCAN|MASK|MESH",
            readable=False,
            help="A CTA (DICOM, NRRD, NIfTI, MetaImage), or the lumen as a mask or a mesh (VTP, VTK, STL, PLY, OBJ).",
        ),
    ],
    out: Out,
    least_score: Annotated[
        float, typer.Option(min=0, max=1, help="Lower it to list more candidates, and more false ones.")
    ] = LEAST_SCORE,
    points: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Points labelled vessel, background or bone, as corrections.")
    ] = None,
    **options: Any,
) -> None:
    """List the places that may be aneurysms, likeliest first, and measure each. A reader must judge them."""
    record = run_with_options(run_detect, scan, out, points=points, least_score=least_score, **options)
    if record["candidates"]:
        print_values("Candidates", [HEADINGS, *candidate_table(record)])
    else:
        print("No candidate was found.")
    print(NOT_RULED_OUT)
    print_warnings(record["warnings"])
