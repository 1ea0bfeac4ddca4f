"""The table of an agreement study: one row for each case, rater, session and measure."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from neuroct.errors import InputError
from neuroct.files.tables import Row, append_rows, comparable_name, plain_name, read_table

COLUMNS = ("case", "rater", "session", "measure", "value")
AUTOMATIC = "automatic"  # the rater under whose name NeuroCT's own values stand
NOT_MEASURED = {"", "na", "n_a", "nan", "null"}  # as plain names, so a dash and #N/A count too


@dataclass(frozen=True)
class Rating:
    """`value` is None where the table says that it was not measured."""

    case: str
    rater: str
    session: str
    measure: str
    value: float | None


def read_ratings(path: Path) -> list[Rating]:
    """Names that differ only in letter case get their first spelling. A row that is there twice counts once."""
    spellings: dict[tuple[str, str], str] = {("rater", AUTOMATIC): AUTOMATIC}
    ratings: dict[tuple[str, ...], Rating] = {}
    for row in read_table(path, COLUMNS).rows:
        case, rater, session, measure = key = tuple(
            spellings.setdefault((column, _comparable(column, row.text(column))), _name(row, column))
            for column in COLUMNS[:4]
        )
        value = None if plain_name(row.text("value")) in NOT_MEASURED else row.number("value")
        earlier = ratings[key].value if key in ratings else None
        if earlier is None:
            ratings[key] = Rating(case, rater, session, measure, value)
        elif value not in (None, earlier):
            raise InputError(
                f"{row.place} gives a second value for {measure} of case {case} by {rater} in session {session}. "
                "Remove one, or give it another session."
            )
    return list(ratings.values())


def append_ratings(
    path: Path, *, case: str, rater: str, session: str, pinned: Mapping[str, float], automatic: Mapping[str, float]
) -> None:
    """Add a rater's values, by measure, and the automatic ones that the table does not have yet.

    The table is made if there is none. A rating that it already holds is never replaced: nothing is added then.
    """
    case, rater, session = case.strip(), rater.strip(), session.strip()
    if not (case and rater and session):
        raise InputError("A rating needs a case, a rater and a session. Fill in all three.")
    if rater.casefold() == AUTOMATIC:
        raise InputError(f"The rater '{AUTOMATIC}' stands for NeuroCT's own values. Use another name.")
    if not pinned:
        raise InputError("Nothing has been pinned yet. Pin the neck, the width or the depth first.")
    ratings = read_ratings(path) if path.exists() and path.stat().st_size else []
    held = {
        (_comparable("rater", rating.rater), _comparable("session", rating.session), plain_name(rating.measure))
        for rating in ratings
        if _comparable("case", rating.case) == _comparable("case", case) and rating.value is not None
    }
    sitting = _comparable("rater", rater), _comparable("session", session)
    if repeated := [measure for measure in pinned if (*sitting, measure) in held]:
        raise InputError(
            f"{path.name} already has {repeated[0]} of case {case} by {rater} in session {session}. "
            "Choose another session, or remove that row."
        )
    known = {measure for name, _, measure in held if name == AUTOMATIC}
    new = [Rating(case, rater, session, measure, round(value, 2)) for measure, value in pinned.items()]
    new += [Rating(case, AUTOMATIC, "1", name, round(automatic[name], 2)) for name in automatic if name not in known]
    append_rows(path, COLUMNS, map(asdict, new))


def _name(row: Row, column: str) -> str:
    if row.text(column):
        return row.text(column)
    if column == "session":
        return "1"
    raise InputError(f"{row.place} has no {column}. Fill it in on every row.")


def _comparable(column: str, name: str) -> str:
    """Spreadsheets turn 007 into 7, and other programs 7 into 7.0."""
    if whole := re.fullmatch(r"0*(\d+)([.,]0)?", name):
        return whole[1]
    return plain_name(name) if column == "measure" else comparable_name(name)
