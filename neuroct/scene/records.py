"""Values that a scene has outlived say so."""

from neuroct.results.record import Record


def with_warning(record: Record, outdated: str | None) -> Record:
    """`outdated` is why the values no longer describe the scene, if they do not. It goes first."""
    return record | {"warnings": [outdated, *record["warnings"]]} if outdated else record
