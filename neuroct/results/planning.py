"""The centerlines, locations and plans in a result folder."""

from collections.abc import Iterator
from pathlib import Path

from neuroct.aneurysm import AneurysmResult
from neuroct.aneurysm.planning import NeckArtery, ParentArtery, Plan, Planner, Profile
from neuroct.caliper import Caliper
from neuroct.files.centerlines import write_centerlines
from neuroct.files.meshes import write_mesh
from neuroct.results.record import Record, caliper_record, plain, warning_fields, warnings_of


def with_planning(record: Record, result: AneurysmResult, planner: Planner) -> Record:
    """Each entry with its `location` and `planning`, and the plans' warnings. A location that the user gave stays."""
    entries = [
        values
        | ({} if "location" in values["edited"] else {"location": planner.location(aneurysm)})
        | {"planning": planning_values(planner.plan(aneurysm))}
        for aneurysm, values in zip(result.aneurysms, record["aneurysms"], strict=True)
    ]
    warnings = result.numbered(lambda one: parent.warnings if (parent := planner.plan(one).parent) else ())
    return record | {"aneurysms": entries} | warning_fields([*warnings_of(record), *warnings])


def planning_values(plan: Plan) -> Record | None:
    if (parent := plan.parent) is None:
        return None
    return plain(
        {
            "neck_length_mm": parent.neck_span.length_mm,
            "neck_span_lps": parent.neck_span.points_lps,
            "flow_is_known": parent.flow_is_known,
            "arteries": list(map(_artery_values, parent.arteries)),
            "profiles": list(map(_profile_values, parent.profiles)),
        }
    )


def planning_calipers(parent: ParentArtery | None) -> Iterator[tuple[str, Caliper]]:
    """With their labels. The neck's length follows a curve, so it has none."""
    if parent:
        yield from zip(parent.labels, (artery.caliper for artery in parent.arteries), strict=True)


def write_planning(draft: Path, result: AneurysmResult, planner: Planner) -> None:
    write_centerlines(draft / "centerlines.vtp", planner.centerlines)
    for number, aneurysm in result.shown.items():
        if surface := planner.plan(aneurysm).flow_surface:
            write_mesh(draft / f"flow_{number}.stl", surface)


def _artery_values(artery: NeckArtery) -> Record:
    return {
        "role": artery.role,
        "artery": artery.artery,
        "diameter_mm": artery.caliper.length_mm,
        "caliper": caliper_record(artery.caliper),
    }


def _profile_values(profile: Profile) -> Record:
    line = profile.line
    return {"neck_from_to_mm": profile.neck_mm, "along_mm": line.along_mm, "diameter_mm": 2 * line.radii_mm}
