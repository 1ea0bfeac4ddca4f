"""A follow-up as a CSV file and a page."""

from pathlib import Path

from neuroct.report.page import render_page
from neuroct.studies.change import HEADINGS
from neuroct.studies.follow_up import FollowUp
from neuroct.studies.output import write_study

COLUMNS = ("earlier", "later", "difference", "threshold", "verdict")


def write_follow_up(out: Path, follow_up: FollowUp) -> None:
    rows = [
        {"subject": subject.name, "value": change.key} | {name: getattr(change, name) for name in COLUMNS}
        for subject in follow_up.subjects
        for change in subject.changes
    ]
    html = render_page("follow_up.html", follow_up=follow_up, headings=HEADINGS)
    write_study(out, "compare", rows=rows, warnings=follow_up.warnings, html=html)
