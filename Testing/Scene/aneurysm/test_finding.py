"""The search, locations and plans, as a script reaches them."""

import numpy as np
import pytest
from jsonschema import validate

from AneurysmSegmentationLib.logic import AneurysmSegmentationLogic
from AneurysmSegmentationLib.sample import BONE_LPS, SACS_LPS
from AneurysmSegmentationLib.search import Decision
from neuroct.errors import InputError
from neuroct.phantoms.scanner import Scanner
from neuroct.phantoms.solids import balls, empty_cube, fill
from neuroct.scene.choice import chosen_scan
from neuroct.scene.volumes import add_volume, snapshot_volume
from Testing.Scene.aneurysm.steps import click, first, paint, sizes, table_rows
from Testing.Scene.scenes import loaded_from, saved_and_loaded
from Testing.Scene.test_saved_scenes import SAVED
from Testing.Unit.files.results import SCHEMA
from Testing.Unit.tree.test_planning import SACS, head_solids


def test_a_clicked_sac_counts_as_accepted_and_decisions_are_saved(scene, logic, scan, tmp_path):
    logic.find(scan).run()
    clicked, other = (logic.decisions(scan).index(one) + 1 for one in (Decision.ACCEPTED, Decision.OPEN))
    with pytest.raises(InputError, match="is an aneurysm now"):
        logic.dismiss(scan, clicked)
    with pytest.raises(InputError, match="no candidate 0"):
        logic.accept(scan, 0)
    logic.accept(scan, clicked)
    logic.dismiss(scan, other)
    assert len(logic.measure(scan).run()["aneurysms"]) == 1

    loaded = saved_and_loaded(scene, tmp_path)
    logic, scan = AneurysmSegmentationLogic(loaded), loaded.GetFirstNodeByName(scan.GetName())
    assert logic.decisions(scan)[other - 1] is Decision.DISMISSED
    logic.accept(scan, other)
    assert [entry["width_mm"] for entry in logic.measure(scan).run()["aneurysms"]] == pytest.approx([7, 4.6], abs=0.4)


def test_an_export_holds_the_candidates_and_warns_of_those_that_are_undecided(logic, scan, tmp_path):
    logic.find(scan).run()
    logic.measure(scan).run()
    record = logic.export(scan, tmp_path / "early").run()
    assert sorted(one["decision"] for one in record["candidates"]) == ["accepted", "undecided"]
    assert "candidates_undecided" in record["warning_codes"]
    assert "candidates.mrk.json" in record["files"]
    logic.dismiss(scan, logic.decisions(scan).index(Decision.OPEN) + 1)
    record = logic.export(scan, tmp_path / "late").run()
    validate(record, SCHEMA)
    assert "candidates_undecided" not in record["warning_codes"]
    page = (tmp_path / "late" / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("<td>accepted</td>", "<td>dismissed</td>", "does not rule one out"))


def test_the_users_location_outlasts_a_new_run(logic, scan):
    logic.set_location(scan, 1, "left M1").run()
    logic.measure(scan).run()
    assert logic.locate(scan).run()["aneurysms"][0]["location"] == "left M1"
    assert table_rows(logic, scan)["Location"][3::4] == ["left M1", "edited"]
    logic.set_location(scan, 1, None).run()
    assert (first(logic, scan)["location"], first(logic, scan)["edited"]) == ("", [])


@pytest.mark.parametrize(("bundle", "diameters_mm"), [("aneurysm.mrb", []), ("0.2.0/aneurysm.mrb", [3.6, 3.6])])
def test_a_scene_of_an_earlier_release_is_planned_with_its_values_unchanged(bundle, diameters_mm, tmp_path):
    """In the scene of 0.1.0, the artery ends too near the neck to be measured."""
    scene = loaded_from(SAVED / bundle, tmp_path)
    logic = AneurysmSegmentationLogic(scene)
    scan = scene.GetFirstNodeByName("Corrected") or chosen_scan(logic.module, scene)
    saved = first(logic, scan)
    assert logic.locate(scan).run()["aneurysms"][0] == saved | {"location": ""}
    arteries = logic.plan(scan, 1).run().arteries
    assert [artery.caliper.length_mm for artery in arteries] == pytest.approx(diameters_mm, abs=0.5)
    assert (sizes(first(logic, scan)), logic.outdated(scan)) == (sizes(saved), None)


def test_neither_a_cut_end_nor_another_sac_shows_in_the_diameter_along_the_artery(logic, scan):
    (alone,) = logic.plan(scan, 1).run().profiles
    assert alone.line.diameter_range_mm == pytest.approx((3.6, 3.6), abs=0.2)
    click(logic, scan, SACS_LPS[1])
    (past_the_first,) = logic.plan(scan, 2).run().profiles
    assert past_the_first.line.diameter_range_mm[1] == pytest.approx(3.6, abs=0.2)


def test_an_edit_keeps_the_sacs_location(scene, logic):
    grid, solids = empty_cube(92, 0.5), head_solids()
    anatomy = fill(grid.with_voxels(np.full(grid.shape, 35, np.float32)), balls(grid, solids[:, :3], solids[:, 3]), 350)
    scan = add_volume(scene, "Head", Scanner().acquire(anatomy, np.random.default_rng(0)))
    sac_lps, location = next(iter(SACS.items()))
    click(logic, scan, sac_lps)
    paint(logic, scan, lambda labels, heights_mm: labels * (heights_mm > heights_mm[labels > 0].min() + 1))
    assert logic.measure(scan).run()["edited"] == ["segmentation"]
    assert logic.locate(scan).run()["aneurysms"][0]["location"] == location


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_volume_for_a_mip_has_the_sacs_own_values_and_no_bone(logic, scan, is_edited):
    if is_edited:
        paint(logic, scan, lambda labels, heights_mm: labels * (heights_mm < 2))
        logic.measure(scan).run()
    whole, arteries = (snapshot_volume(node).volume for node in (scan, logic.remove_bone(scan, 1).run()))
    in_sac_lps = [SACS_LPS[0], (0, 0, 2.5)]  # the second was erased, and a reader must still see it
    assert arteries.sample(in_sac_lps) == pytest.approx(whole.sample(in_sac_lps))
    assert whole.sample(BONE_LPS) > 500 > 100 > arteries.sample(BONE_LPS)
    assert arteries.voxels.max() < 600
    assert logic.outdated(scan) is None
