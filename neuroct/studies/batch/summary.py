"""A batch's one table and its index page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from neuroct.files.table_cells import Cell
from neuroct.quantity import SAC_QUANTITIES, VENTRICLE_QUANTITIES, VESSEL_QUANTITIES, value_at
from neuroct.report.page import render_page
from neuroct.results.record import Record
from neuroct.studies.batch.case import Outcome, Status, Workflow
from neuroct.studies.output import write_study

INDEX = "index.html"
MAIN_SIZES = ("neck_mm", "width_mm", "depth_mm", "volume_mm3")  # these have intervals
QUANTITIES_OF = {
    Workflow.ANEURYSM: SAC_QUANTITIES,
    Workflow.VENTRICLES: VENTRICLE_QUANTITIES,
    Workflow.VESSELS: VESSEL_QUANTITIES,
}
IN_INDEX = (
    *MAIN_SIZES,
    *VESSEL_QUANTITIES,
    "volume_ml.total",
    "evans_index",
    "frontal_occipital_horn_ratio",
    "third_ventricle_width_mm",
)


def write_summary(out: Path, workflow: Workflow, outcomes: Sequence[Outcome]) -> None:
    """The table keeps the cohort's order and holds no times, so that the same cases always give the same bytes."""
    shown = {key: quantity for key, quantity in QUANTITIES_OF[workflow].items() if key in IN_INDEX}
    counts = Counter(outcome.status for outcome in outcomes)
    html = render_page(
        "batch.html",
        workflow=workflow,
        counts={status: counts[status] for status in Status if counts[status]},
        headings=[quantity.label for quantity in shown.values()],
        cases=[
            (outcome, [[shown[key].text(value_at(part, key)) for part in _parts(outcome.record)] for key in shown])
            for outcome in sorted(outcomes, key=lambda outcome: list(Status).index(outcome.status))
        ],
    )
    rows = [row for outcome in outcomes for row in _rows(workflow, outcome)]
    write_study(out, "batch", rows=rows, warnings=(), html=html, page_name=INDEX)


def _parts(record: Record | None) -> list[Record]:
    """Each aneurysm, or else the whole result."""
    return [] if record is None else record.get("aneurysms") or [record]


def _rows(workflow: Workflow, outcome: Outcome) -> Iterator[dict[str, Cell]]:
    for number, part in enumerate(_parts(outcome.record) or [{}], 1):
        row: dict[str, Cell] = {"case": outcome.case.name, "status": outcome.status}
        if workflow is Workflow.ANEURYSM:
            row["aneurysm"] = number if part else None
        for key in QUANTITIES_OF[workflow]:
            row[key.replace(".", "_")] = value_at(part, key) if part else None
            if key in MAIN_SIZES:
                row[f"{key}_low"], row[f"{key}_high"] = part.get(f"{key}_interval") or (None, None)
        edited = {*part.get("edited", ()), *(outcome.record or {}).get("edited", ())}
        yield row | {
            "edited": ", ".join(sorted(edited)),
            "messages": " ".join(outcome.messages),
            "folder": outcome.case.folder if part else None,
        }
