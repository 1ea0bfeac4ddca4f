"""The candidates of a search as a table, for the reports and the terminal."""

from collections.abc import Mapping
from typing import Any

from neuroct.aneurysm.detection import NOT_RULED_OUT
from neuroct.report.rows import Row, aneurysm_rows, place_text
from neuroct.segments import sac_segment

SIZES = ("max_size_mm", "neck_mm", "volume_mm3")
HEADINGS: tuple[str, ...] = ("", "Score", "Location", "Maximum size", "Neck", "Volume", "Centre, LPS")


def candidate_list(record: Mapping[str, Any]) -> dict[str, Any] | None:
    """What a page shows of the search, if there was one. In the panel, a reader has decided on each candidate."""
    if "candidates" not in record:
        return None
    headings, rows = HEADINGS, candidate_table(record)
    if record["workflow"] == "detect":
        colours = [sac_segment(number).colour for number in range(1, len(rows) + 1)]
    else:
        headings, colours = (*headings, "Decision"), []
        rows = [(*row, values["decision"]) for row, values in zip(rows, record["candidates"], strict=True)]
    return {"headings": headings, "rows": rows, "colours": colours, "caveat": NOT_RULED_OUT}


def candidate_table(record: Mapping[str, Any]) -> list[tuple[str, ...]]:
    """One row of text under `HEADINGS` for each candidate."""
    return [
        (
            str(number),
            f"{values['score']:.2f}",
            values.get("location") or "not named",
            *(row.text for row in candidate_sizes(values, record)),
            place_text(values["centre_lps"]),
        )
        for number, values in enumerate(record["candidates"], 1)
    ]


def candidate_sizes(values: Mapping[str, Any], record: Mapping[str, Any]) -> list[Row]:
    rows = {row.key: row for row in aneurysm_rows(values, record["edited"], record["warnings"])}
    rows["max_size_mm"] = rows.get("fusiform_diameter_mm", rows["max_size_mm"])
    return [rows[key] for key in SIZES]
