"""Scenes that an earlier release saved open whole. Never save those in `saved/` anew: add one for a new format.

They hold coarse phantoms, measured and corrected through the logic classes, in format version 1.
"""

from pathlib import Path

import pytest

from AneurysmSegmentationLib.logic import AneurysmSegmentationLogic
from neuroct.aneurysm import Tissue
from neuroct.scene.choice import chosen_scan
from neuroct.scene.markups import read_points
from Testing.Scene.aneurysm.steps import first, sizes
from Testing.Scene.scenes import loaded_from
from VentriclePVELib.logic import VentriclePVELogic
from VentriclePVELib.points import PointKind

SAVED = Path(__file__).parent / "saved"


def test_an_aneurysm_comes_back_with_its_corrections_which_outlast_a_new_run(tmp_path):
    scene = loaded_from(SAVED / "aneurysm.mrb", tmp_path)
    logic, scan = AneurysmSegmentationLogic(scene), chosen_scan("AneurysmSegmentation", scene)
    saved = first(logic, scan)
    assert logic.outdated(scan) is None
    assert sizes(saved) == [6.1709, 7.0602, 5.3406, 154.2432]
    assert logic.node(scan, 1, "width_mm").GetLineLengthWorld() == pytest.approx(saved["width_mm"], abs=1e-3)
    assert logic.parameters(scan).neighbours == 15
    assert len(read_points(logic.points(scan, Tissue.BONE))) == 1
    (again,) = logic.measure(scan).run()["aneurysms"]
    assert (again["edited"], again["coils"]) == (["neck_curve", "width_mm"], saved["coils"])
    assert again["width_mm"] == saved["width_mm"]
    assert sizes(again) == pytest.approx(sizes(saved), rel=0.05)


def test_ventricles_come_back_with_their_edits_which_can_be_measured_again(tmp_path):
    scene = loaded_from(SAVED / "ventricles.mrb", tmp_path)
    logic, scan = VentriclePVELogic(scene), chosen_scan("VentriclePVE", scene)
    saved = logic.record(scan)
    assert logic.outdated(scan) is None
    assert (saved["volume_ml"]["total"], saved["volume_ml"]["fourth"]) == (35.9023, 0)
    assert saved["evans_index"] == pytest.approx(0.3080, abs=1e-4)
    assert saved["edited"] == ["frontal_horns", "points", "segmentation"]
    assert logic.parameters(scan).alpha == 0.4
    assert len(read_points(logic.points(scan, PointKind.VENTRICLE))) == 1
    again = logic.measure_edits(scan).run()
    assert (again["mask_volume_ml"], again["edited"]) == (saved["mask_volume_ml"], saved["edited"])


def test_an_export_holds_the_saved_volumes_even_if_this_release_would_measure_others(tmp_path):
    scene = loaded_from(SAVED / "ventricles.mrb", tmp_path)
    logic, scan = VentriclePVELogic(scene), chosen_scan("VentriclePVE", scene)
    record = logic.case(scan).get("record")
    record["volume_ml"] = {part: round(1.02 * ml, 4) for part, ml in record["volume_ml"].items()}
    logic.case(scan).set("record", record)
    shown, exported = logic.record(scan), logic.export(scan, tmp_path / "out").run()
    for key in ("volume_ml", "mask_volume_ml", "evans_index", "intracranial_volume_ml"):
        assert exported[key] == pytest.approx(shown[key], abs=1e-4)
