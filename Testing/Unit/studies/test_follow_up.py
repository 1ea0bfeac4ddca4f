import json

import pytest

from neuroct.cli import main
from neuroct.errors import InputError
from neuroct.files.tables import read_table
from neuroct.studies.change import GROWTH_MM, Verdict
from neuroct.studies.follow_up import compare_aneurysm, compare_results, compare_ventricles
from neuroct.studies.repeatability import REPEATABILITY, Margin

SAC = {"neck_mm": 3.1, "width_mm": 5.0, "depth_mm": 4.0, "volume_mm3": 60.0, "aspect_ratio": 1.3}


def record(*sacs, **fields):
    return {"format_version": 1, "neuroct_version": "1", "workflow": "aneurysm", "aneurysms": list(sacs)} | fields


def ventricles(total_ml):
    return {"workflow": "ventricles", "volume_ml": {"total": total_ml}, "evans_index": 0.3}


@pytest.mark.parametrize(
    ("repeatability_mm", "neck_mm", "grown"), [(0.4, 4.0, False), (0.4, 4.1, True), (1.5, 4.5, False), (1.5, 4.7, True)]
)
def test_growth_must_pass_both_a_millimetre_and_the_repeatability(monkeypatch, repeatability_mm, neck_mm, grown):
    monkeypatch.setitem(REPEATABILITY, "neck_mm", Margin(repeatability_mm))
    subject = compare_aneurysm(SAC, SAC | {"neck_mm": neck_mm})
    assert subject.flagged is grown
    assert subject.summary.startswith("Growth: neck +" if grown else "No growth")
    assert subject.changes[0].threshold == max(repeatability_mm, GROWTH_MM)


def test_shrinking_and_volume_are_reported_but_are_not_growth():
    subject = compare_aneurysm(SAC, SAC | {"depth_mm": 1.0, "volume_mm3": 200.0})
    assert not subject.flagged
    assert "Smaller: depth -3.0 mm (-75%)" in subject.summary
    verdicts = {change.key: change.verdict for change in subject.changes}
    assert (verdicts["volume_mm3"], verdicts["aspect_ratio"]) == (Verdict.LARGER, None)


def test_a_length_that_was_not_measured_is_not_taken_for_no_growth():
    subject = compare_aneurysm(SAC, SAC | {"neck_mm": None})
    assert "cannot be judged" in subject.summary
    assert subject.changes[0].cells == ("Neck", "3.1 mm", "not measured", "", "", "")


@pytest.mark.parametrize(
    ("later_ml", "verdict"), [(101, Verdict.UNCHANGED), (130, Verdict.LARGER), (70, Verdict.SMALLER)]
)
def test_ventricle_volume_is_judged_in_both_directions(later_ml, verdict):
    subject = compare_ventricles(ventricles(100), ventricles(later_ml))
    assert subject.changes[0].verdict is verdict
    assert subject.flagged is (verdict is not Verdict.UNCHANGED)


@pytest.mark.parametrize("pairs", [[], [(1, 3)], [(0, 1)], [(1, 1), (2, 1)]])
def test_several_sacs_are_never_paired_by_guess(pairs):
    with pytest.raises(InputError, match="The earlier result has 2 and the later 2"):
        compare_results(record(SAC, SAC), record(SAC, SAC), pairs)


def test_results_of_different_workflows_are_refused():
    with pytest.raises(InputError, match="two results of 'aneurysm', or two of 'ventricles'"):
        compare_results(record(SAC), ventricles(30))


def test_other_causes_of_a_difference_are_named():
    earlier = record(SAC | {"edited": ["neck_mm"]}, parameters={"neighbours": 10})
    later = record(SAC, parameters={"neighbours": 5}, warnings=["Bone touches the sac."], neuroct_version="2")
    warnings = " ".join(compare_results(earlier, later).warnings)
    for cause in ("Earlier result: it was edited", "Later result: Bone", "different versions", "of neighbours"):
        assert cause in warnings


@pytest.mark.parametrize(("skull_ml", "doubted"), [(1420, False), (None, False), (1100, True)])
def test_another_skull_suggests_another_patient(skull_ml, doubted):
    earlier, later = (ventricles(30) | {"intracranial_volume_ml": ml} for ml in (1400, skull_ml))
    assert any("same patient" in warning for warning in compare_results(earlier, later).warnings) is doubted


def test_the_command_follows_the_users_pairs_and_never_replaces_a_result(tmp_path, capsys):
    small = SAC | {"width_mm": 2.0}
    for name, content in {"earlier": record(SAC, small), "later": record(small, SAC | {"width_mm": 8.0})}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "result.json").write_text(json.dumps(content | {"files": ["result.json"]}))
    call = ["compare", str(tmp_path / "earlier"), str(tmp_path / "later"), "--pair", "1:2", "--out"]
    for out, status in (("change", 0), ("later", 1)):
        with pytest.raises(SystemExit, match=str(status)):
            main([*call, str(tmp_path / out)])
    printed = capsys.readouterr()
    assert "Growth: width +3.0 mm (+60%)" in printed.out
    assert "Aneurysm 2 of the earlier result was not paired" in printed.err
    assert "holds a result of 'aneurysm'" in printed.err
    width = read_table(tmp_path / "change/compare.csv", ["value"]).rows[1]
    assert (width.text("value"), width.number("difference"), width.text("verdict")) == ("width_mm", 3, "larger")
    assert "Growth: width" in (tmp_path / "change/report.html").read_text(encoding="utf-8")
