"""Follow-up on result folders, whose anatomy is aligned."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neuroct.aneurysm import measure_lumen
from neuroct.cli import main
from neuroct.files import ScanFile
from neuroct.mesh import Mesh
from neuroct.numerics.registration import Rigid
from neuroct.numerics.surfaces import surface_around
from neuroct.phantoms.solids import balls, empty_cube
from neuroct.results.aneurysm import write_aneurysm_result
from neuroct.results.intracranial import OUTSIDE_HU
from neuroct.results.record import read_result
from neuroct.results.ventricles import write_ventricle_result
from neuroct.studies.follow_up import DifferentPatients, Verdict, compare_visits, read_visit
from neuroct.studies.follow_up.subject import compare_aneurysm
from Testing.Unit.files.results import Page
from Testing.Unit.ventricles.heads import measured

MOVE = Rigid(Rotation.from_euler("xyz", (14, -9, 12), degrees=True).as_matrix(), np.array([25.0, -40, 12]))
SACS_LPS = {"A": (-8.0, 2.56, 4.0), "B": (9.0, 3.24, -4.0)}
TURN_DEGREES = (10.0, -8.0, 12.0)


def sac_result(folder, sacs="A", *, bleb_mm=0.0, bend=0.04, move=None):
    """Balls on an artery that bends and has a branch. A bleb stands on the first."""
    grid, along, move = empty_cube(44, fine_mm=0.4), np.arange(-20, 20, 0.25), move or Rigid()
    artery = np.c_[along, bend * along**2 + (0.04 - bend) * 64, 0 * along]
    branch = artery[80] + np.outer(along[80:], (30 * bend - 1, -1, 0.3))
    centres = np.array([SACS_LPS[name] for name in sacs])
    solids = [balls(grid, artery, 1.8), balls(grid, branch, 1.2), balls(grid, centres, 3.0)]
    if bleb_mm:
        solids.append(balls(grid, centres[0] + (1.8 + bleb_mm) * np.array([0, 0.8, 0.6]), 1.2))
    lumen = surface_around(grid.with_voxels(np.maximum.reduce(solids)), 0)
    write_aneurysm_result(folder, measure_lumen(Mesh(move(lumen.points_lps), lumen.triangles), move(centres)))
    return read_visit(folder)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    return folder, sac_result(folder)


@pytest.fixture(scope="module")
def heads(tmp_path_factory):
    """A head, and the same one turned, with a shifted midline."""
    folders = [tmp_path_factory.mktemp("head") for _ in range(2)]
    for folder, options in zip(folders, ({}, {"turn_degrees": TURN_DEGREES, "midline_shift_mm": 8.0}), strict=True):
        phantom, result = measured(**options)
        write_ventricle_result(folder, result, ScanFile(phantom.scan))
    return folders


@pytest.mark.parametrize("bleb_mm", [0.0, 1.6])
def test_a_bleb_is_growth_by_its_height_and_a_move_is_none(first, tmp_path, bleb_mm):
    follow_up = compare_visits(first[1], sac_result(tmp_path, bleb_mm=bleb_mm, move=MOVE))
    assert follow_up.alignment(SACS_LPS["A"]) == pytest.approx(MOVE(SACS_LPS["A"]), abs=0.1)
    (subject,) = follow_up.subjects
    changes = {change.key: change for change in subject.changes}
    assert changes["local_growth_mm"].later == pytest.approx(bleb_mm, abs=0.2)
    assert changes["neck_mm"].difference == pytest.approx(0, abs=0.2)
    assert (subject.flagged, subject.reassures) == (bool(bleb_mm), not bleb_mm)


def test_a_length_that_grows_while_the_wall_stays_is_not_growth_and_does_not_reassure(first, tmp_path):
    (same,) = compare_visits(first[1], sac_result(tmp_path)).subjects
    values = first[1].record["aneurysms"][0]
    wider = values | {
        "width_mm": values["width_mm"] + 2,
        "width_mm_interval": np.add(values["width_mm_interval"], 2).tolist(),
    }
    subject = compare_aneurysm(values, wider | {"edited": ["neck_curve"]}, growth=same.growth)
    assert (subject.flagged, subject.reassures) == (False, False)
    assert "something thin" in subject.summary
    assert compare_aneurysm(values, wider | {"edited": ["width_mm"]}, growth=same.growth).flagged


def test_sacs_are_paired_by_position_and_the_new_or_vanished_one_leads(first, tmp_path):
    both = sac_result(tmp_path, "BA", move=MOVE)
    new, paired = compare_visits(first[1], both).subjects
    assert (new.numbers, new.summary[:3], paired.numbers, paired.flagged) == ((None, 1), "New", (1, 2), False)
    assert compare_visits(both, first[1]).subjects[0].summary.startswith("Vanished")


def test_other_arteries_are_refused_unless_the_user_overrules_that(first, tmp_path):
    other = sac_result(tmp_path, bend=-0.01)
    with pytest.raises(DifferentPatients, match="do not fit"):
        compare_visits(first[1], other)
    assert "not aligned" in compare_visits(first[1], other, same_patient=True).warnings[0]


def test_dated_results_are_put_in_order_and_give_a_rate_and_a_plot(first, tmp_path):
    for name, bleb_mm in (("second", 1.0), ("third", 2.0)):
        sac_result(tmp_path / name, bleb_mm=bleb_mm, move=MOVE)
    results = [tmp_path / "third", first[0], tmp_path / "second"]
    dates = [f"--date={year}-03-01" for year in (2024, 2020, 2022)]
    with pytest.raises(SystemExit, match="0"):
        main(["compare", *map(str, results), *dates, "--case", "<b>7", "--out", str(tmp_path / "out")])
    row = read_result(tmp_path / "out")["rows"][0]
    assert (row["value"], row["earlier_result"], row["later_result"], row["verdict"]) == (
        "local_growth_mm",
        1,
        3,
        "larger",
    )
    assert row["per_year"] == pytest.approx(0.5, abs=0.06)
    text = Page(tmp_path / "out/report.html").text
    assert all(words in text for words in ("<b>7", "2020-03-01 to 2024-03-01", "Aneurysm 1: local growth"))


def test_a_head_is_aligned_by_its_skull_and_a_shift_leads(heads):
    follow_up = compare_visits(*map(read_visit, heads))
    turn = Rotation.from_euler("xyz", TURN_DEGREES, degrees=True)
    assert np.degrees((Rotation.from_matrix(follow_up.alignment.rotation) * turn.inv()).magnitude()) < 1.5
    assert "midline shift -" in follow_up.subjects[0].summary
    assert follow_up.subjects[0].changes[0].verdict is Verdict.UNCHANGED


def test_a_skull_of_another_shape_is_refused_even_if_it_holds_as_much(heads):
    earlier, later = map(read_visit, heads)
    stretched = replace(later.intracranial, spacing_mm=later.intracranial.spacing_mm * (1, 0.94, 1.06))
    with pytest.raises(DifferentPatients, match="differ in shape"):
        compare_visits(earlier, replace(later, intracranial=stretched))
    assert "roughly" in compare_visits(earlier, replace(later, intracranial=stretched), same_patient=True).warnings[0]


def test_a_head_that_has_lost_a_fifth_of_its_skull_is_still_the_same(heads):
    earlier, later = map(read_visit, heads)
    sunken = earlier.intracranial.voxels.copy()
    sunken[len(sunken) // 3 :, :, -len(sunken[0, 0]) // 5 :] = OUTSIDE_HU
    assert compare_visits(replace(earlier, intracranial=earlier.intracranial.with_voxels(sunken)), later).heads


def test_a_result_keeps_the_inside_of_the_skull_and_nothing_beyond(heads):
    kept, record = read_visit(heads[0]).intracranial, read_result(heads[0])
    inside_ml = np.count_nonzero(kept.voxels > OUTSIDE_HU) * kept.voxel_mm3 / 1000
    assert inside_ml == pytest.approx(record["intracranial_volume_ml"], rel=0.08)
    assert kept.sample([(0, 0, 0), (0, -60, -45)], order=0) == pytest.approx([8, OUTSIDE_HU], abs=8)
