import csv
from pathlib import Path

import pytest

from neuroct.results.record import read_result
from neuroct.studies.batch import Outcome, Status, Workflow, read_cohort
from neuroct.studies.batch.summary import write_summary
from Testing.Unit.files.results import PLANNING

RELEASED = Path(__file__).parents[1] / "files/released/0.2.0"


def table(tmp_path, cohort, workflow, *records):
    (tmp_path / "cohort.csv").write_text(cohort, encoding="utf-8")
    cases = read_cohort(tmp_path / "cohort.csv")
    outcomes = [Outcome(case, record, None if record else "No.") for case, record in zip(cases, records, strict=True)]
    write_summary(tmp_path / "out", workflow, outcomes)
    with (tmp_path / "out/batch.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_users_own_columns_are_kept_for_each_click_and_for_a_failed_case(tmp_path):
    cohort = (
        "case;scan;L;P;S;Age (years);Site;ID;Status;Score\n"
        "a;a.nrrd;1;2;3;67,5;MCA, left;007;=1+1;-2\n"
        "b;b.nrrd;1;2;3;40;;1e5;alive;\n"
        "a;a.nrrd;4;5;6;67,5;ACom;007;dead;1\n"
    )
    record = read_result(RELEASED / "aneurysm")
    rows = table(tmp_path, cohort, Workflow.ANEURYSM, record | {"aneurysms": record["aneurysms"] * 2}, None)
    assert list(rows[0])[-6:] == ["folder", "Age (years)", "Site", "ID", "cohort_Status", "Score"]
    assert [list(row.values())[-5:] for row in rows] == [
        ["67.5", "MCA, left", "007", "'=1+1", "-2.0"],
        ["67.5", "ACom", "007", "dead", "1"],
        ["40", "", "1e5", "alive", ""],
    ]


def test_a_click_without_a_sac_is_told_apart_from_a_warning(tmp_path):
    record = read_result(RELEASED / "aneurysm")
    (sac,) = record["aneurysms"]
    warnings = ["Aneurysm 2: No sac stands out.", "Aneurysm 3: It touches bone."]
    record |= {
        "aneurysms": [sac, sac | {"volume_mm3": None}, sac | {"location": "basilar"}],
        "warnings": warnings,
        "warning_codes": ["no_sac", "bone"],
    }
    rows = table(tmp_path, "scan\na.nrrd", Workflow.ANEURYSM, record)
    assert [row["status"] for row in rows] == [Status.OK, Status.NO_SAC, Status.WARNING]
    assert [row["messages"] for row in rows] == ["", *warnings]
    assert [row["location"] for row in rows] == ["", "", "basilar"]
    assert [row["warning_bone"] for row in rows] == ["0", "0", "1"]


def test_the_arteries_at_a_neck_have_columns_of_their_own(tmp_path):
    record = read_result(RELEASED / "aneurysm")
    record["aneurysms"] = [record["aneurysms"][0] | {"planning": planning} for planning in (PLANNING, None)]
    planned, unplanned = table(tmp_path, "scan\na.nrrd", Workflow.ANEURYSM, record)
    keys = "proximal_diameter_1_mm", "proximal_diameter_2_mm", "distal_diameter_2_mm", "neck_length_mm", "flow_is_known"
    assert [planned[key] for key in keys] == ["3.5", "", "1.75", "4.5", "0"]
    assert [unplanned[key] for key in keys] == [""] * 5


def test_ventricles_come_with_intervals_calipers_and_the_slice_thickness(tmp_path):
    record = read_result(RELEASED / "ventricles")
    record |= {"volume_ml_interval": {"total": [20, 23]}, "midline_shift_mm": -1.5, "scan": {"slice_thickness_mm": 5}}
    failed, row = table(tmp_path, "scan\na.nrrd\nb.nrrd", Workflow.VENTRICLES, None, record)
    assert [row[key] for key in ("volume_ml_total_low", "midline_shift_mm", "slice_thickness_mm")] == [
        "20",
        "-1.5",
        "5",
    ]
    evans = float(row["caliper_frontal_horns_mm"]) / float(row["caliper_skull_at_frontal_horns_mm"])
    assert evans == pytest.approx(float(row["evans_index"]), abs=1e-3)
    assert (failed["status"], failed["caliper_frontal_horns_mm"]) == ("failed", "")


def test_a_sac_that_was_clicked_twice_is_counted_once(tmp_path):
    record = read_result(RELEASED / "aneurysm")
    (sac,) = record["aneurysms"]
    record["aneurysms"] = [sac, sac | {"same_sac_as": 1}, sac]
    assert [row["aneurysm"] for row in table(tmp_path, "scan\na.nrrd", Workflow.ANEURYSM, record)] == ["1", "3"]
