"""`neuroct vessels`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from neuroct.cli.console import print_values, print_warnings
from neuroct.cli.method import run_with_options, with_run_options
from neuroct.cli.options import Out
from neuroct.quantity import VESSEL_QUANTITIES
from neuroct.runs.aneurysm import run_vessels


@with_run_options
def vessels(
    scan: Annotated[
        Path,
        typer.Argument(
            metavar="SCAN|MASK|MESH", readable=False, help="A CTA, or a mask or mesh that only needs its centerlines."
        ),
    ],
    out: Out,
    points: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .mrk.json or .fcsv file of points labelled vessel, background or bone."),
    ] = None,
    **options: Any,
) -> None:
    """Segment all contrast-filled vessels in a CTA, with no click, and name their centerlines."""
    record = run_with_options(run_vessels, scan, out, points=points, **options)
    print_values("Vessels", [(shown.label, shown.text(record[key])) for key, shown in VESSEL_QUANTITIES.items()])
    print_warnings(record["warnings"])
