"""`neuroct compare`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from neuroct.cli.console import print_values, print_warnings
from neuroct.results.record import read_result
from neuroct.studies.change import HEADINGS
from neuroct.studies.follow_up import compare_results
from neuroct.studies.follow_up_report import write_follow_up


def compare(
    earlier: Annotated[Path, typer.Argument(metavar="EARLIER", readable=False, help="The earlier result's folder.")],
    later: Annotated[Path, typer.Argument(metavar="LATER", readable=False, help="The later result's folder.")],
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="N:M", help="The earlier aneurysm N is the later aneurysm M. Repeat it for each sac."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write a table and a report here.")] = None,
) -> None:
    """Show the change in each value, and whether it passes the method's repeatability."""
    pairs = list(map(_numbers, pair or ()))
    follow_up = compare_results(read_result(earlier), read_result(later), pairs)
    if out:
        write_follow_up(out, follow_up)
    for subject in follow_up.subjects:
        print_values(subject.name, [HEADINGS, *(change.cells for change in subject.changes)])
        print(subject.summary)
    print_warnings(follow_up.warnings)


def _numbers(pair: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d+)\s*:\s*(\d+)\s*", pair)):
        raise typer.BadParameter(f"'{pair}' is not two numbers such as 1:2.", param_hint="--pair")
    return int(found[1]), int(found[2])
