"""A batch's tables and its index page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from neuroct.aneurysm.detection import NOT_RULED_OUT
from neuroct.caution import Caution, code_of
from neuroct.files.table_cells import Cell
from neuroct.files.tables import plain_name, write_table
from neuroct.quantity import (
    SAC_QUANTITIES,
    VENTRICLE_QUANTITIES,
    VESSEL_QUANTITIES,
    interval_at,
    planned_lengths,
    value_at,
)
from neuroct.report.page import render_page
from neuroct.results.folder import replacing_result
from neuroct.results.record import Record, new_record, write_record
from neuroct.studies.batch.case import Outcome, Status, Workflow
from neuroct.studies.batch.patients import Patient
from neuroct.ventricles import Span

INDEX = "index.html"
MAIN_SIZES = ("neck_mm", "width_mm", "depth_mm", "volume_mm3")
WITH_INTERVAL = {*MAIN_SIZES, *VENTRICLE_QUANTITIES} - {"intracranial_volume_ml", "intracranial_share"}
PLANNED = (
    *(f"proximal_diameter_{number}_mm" for number in (1, 2)),
    *(f"distal_diameter_{number}_mm" for number in (1, 2, 3)),
    "neck_length_mm",
)
QUANTITIES_OF = {
    Workflow.ANEURYSM: SAC_QUANTITIES,
    Workflow.VENTRICLES: VENTRICLE_QUANTITIES,
    Workflow.DETECT: SAC_QUANTITIES,
    Workflow.VESSELS: VESSEL_QUANTITIES,
}
IN_INDEX = (
    "max_size_mm",
    *MAIN_SIZES,
    *VESSEL_QUANTITIES,
    "volume_ml.total",
    "blood_ml",
    "evans_index",
    "callosal_angle_degrees",
    "midline_shift_mm",
)


def write_summary(out: Path, workflow: Workflow, outcomes: Sequence[Outcome], patients: Sequence[Patient] = ()) -> None:
    """The table keeps the cohort's order and holds no times, so that the same cases always give the same bytes."""
    shown = {key: quantity for key in IN_INDEX if (quantity := QUANTITIES_OF[workflow].get(key))}
    counts = Counter(outcome.status for outcome in outcomes)
    html = render_page(
        "batch.html",
        workflow=workflow,
        patients=patients,
        notice=NOT_RULED_OUT if workflow is Workflow.DETECT else None,
        counts={status: counts[status] for status in Status if counts[status]},
        headings=[quantity.label for quantity in shown.values()],
        cases=[
            (
                outcome,
                [[shown[key].text(value_at(row.values, key)) for row in outcome.rows if row.values] for key in shown],
            )
            for outcome in sorted(outcomes, key=lambda outcome: list(Status).index(outcome.status))
        ],
    )
    measured = (row for outcome in outcomes if outcome.record for row in outcome.rows)
    codes = sorted({code_of(message) for row in measured for message in row.messages})
    rows = [row for outcome in outcomes for row in _rows(workflow, outcome, codes)]
    changes = [{"patient": one.name} | row for one in patients if one.record for row in one.record["rows"]]
    uncompared = [
        Caution("not_compared", f"Patient {one.name} was not compared. {one.error}") for one in patients if one.error
    ]
    record = new_record("batch", {"rows": rows}, uncompared, parameters=None, scan=None, seconds=0.0)
    with replacing_result(out) as draft:
        write_table(draft / "batch.csv", list(dict.fromkeys(column for row in rows for column in row)), record["rows"])
        if changes:
            write_table(draft / "compare.csv", list(changes[0]), changes)
        (draft / INDEX).write_text(html, encoding="utf-8")
        write_record(draft, record)


def _rows(workflow: Workflow, outcome: Outcome, codes: Sequence[str]) -> Iterator[dict[str, Cell]]:
    """Every row has every column, whatever was measured. The user's own come last, so ours keep their places."""
    record, own_columns = outcome.record or {}, outcome.case.own_columns or ({},)
    scan = record.get("scan") or {}
    for values, status, messages, number in outcome.rows:
        row: dict[str, Cell] = {"case": outcome.case.name, "status": status}
        if workflow is Workflow.ANEURYSM:
            row["aneurysm"] = number
        if workflow is Workflow.DETECT:
            row |= {"candidate": number, "score": values.get("score")}
            row |= dict(zip(("lps_x", "lps_y", "lps_z"), values.get("centre_lps") or [None] * 3, strict=True))
        row |= _measured(workflow, values)
        if workflow in (Workflow.ANEURYSM, Workflow.DETECT):
            row["location"] = values.get("location")
        if workflow is Workflow.ANEURYSM:
            lengths_mm = {key: length_mm for key, _, length_mm, _ in planned_lengths(values)}
            row |= {key: lengths_mm.get(key) for key in PLANNED}
            row["flow_is_known"] = int(values["planning"]["flow_is_known"]) if lengths_mm else None
        row |= {
            "slice_thickness_mm": scan.get("slice_thickness_mm"),
            "edited": ", ".join(sorted({*values.get("edited", ()), *record.get("edited", ())})),
            "messages": " ".join(messages),
            "folder": outcome.case.folder if record else None,
        }
        row |= {f"warning_{code}": int(code in map(code_of, messages)) if record else None for code in codes}
        click = number if workflow is Workflow.ANEURYSM and number and number <= len(own_columns) else 1
        own = own_columns[click - 1]
        yield row | {f"cohort_{name}" if plain_name(name) in row else name: cell for name, cell in own.items()}


def _measured(workflow: Workflow, values: Record) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for key in QUANTITIES_OF[workflow]:
        column = key.replace(".", "_")
        cells[column] = value_at(values, key) if values else None
        if key in WITH_INTERVAL:
            cells[f"{column}_low"], cells[f"{column}_high"] = interval_at(values, key) or (None, None)
    if workflow is Workflow.VENTRICLES:  # an aneurysm's lengths are among its values
        calipers = values.get("calipers", {})
        cells |= {f"caliper_{span.key}_mm": calipers.get(span.key, {}).get("length_mm") for span in Span}
    return cells
