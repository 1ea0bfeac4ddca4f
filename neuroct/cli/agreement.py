"""`neuroct agreement`."""

from pathlib import Path
from typing import Annotated

import typer

from neuroct.cli.console import print_values, print_warnings
from neuroct.studies.agreement import study_agreement
from neuroct.studies.agreement_report import summary_table, write_agreement
from neuroct.studies.ratings import read_ratings


def agreement(
    table: Annotated[
        Path,
        typer.Argument(metavar="TABLE", readable=False, help="A CSV file of case, rater, session, measure and value."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", show_default="TABLE-agreement", help="The folder for the limits and the plots."),
    ] = None,
) -> None:
    """Bland-Altman analysis of each rater's sessions, every two raters, and each against the rater 'automatic'."""
    study = study_agreement(read_ratings(table))
    out = out or table.with_name(f"{table.stem}-agreement")
    write_agreement(out, study)
    print_values("Mean ± SD of the differences", summary_table(study))
    print(f"Limits of agreement and plots: {out / 'report.html'}")
    print_warnings(study.warnings)
