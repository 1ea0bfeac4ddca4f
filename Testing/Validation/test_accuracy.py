"""A small seeded run of the benchmarks on phantoms. It guards accuracy, never time."""

import numpy as np

from neuroct.files.tables import read_table
from Testing.Validation.__main__ import validate
from Testing.Validation.tracks import Track


def run(track, first, out):
    """NeuroCT's and the threshold baseline's rows of cases.csv."""
    validate(track, method=["neuroct", "threshold"], first=first, out=out)
    rows = read_table(out / "cases.csv", ["method"]).rows
    return rows[::2], rows[1::2]


def column(rows, name):
    return np.array([row.number(name) for row in rows])


def errors(rows, name):
    return np.abs(column(rows, name) - column(rows, f"true_{name}"))


def test_aneurysms_on_and_off_bone_keep_their_accuracy(tmp_path):
    product, baseline = run(Track.ANEURYSM, 4, tmp_path)
    assert {row.text("group") for row in product} == {"on bone", "clear of bone"}
    assert column(product, "lumen_dice").min() > 0.93
    assert column(product, "lumen_dice").mean() > column(baseline, "lumen_dice").mean() > 0.7
    assert column(product, "wall_distance_mm").max() < 0.15
    assert column(product, "sac_dice").min() > 0.92
    for length in ("neck_mm", "width_mm", "depth_mm"):
        assert errors(product, length).mean() < 0.45
        assert errors(product, length).max() < 1.0  # where the sac touches bone, the wall is least sure
    assert (errors(product, "volume_mm3") / column(product, "true_volume_mm3")).max() < 0.1
    assert (tmp_path / "neck_mm.png").exists()


def test_ventricles_in_thick_slices_keep_their_accuracy(tmp_path):
    product, baseline = run(Track.THICK, 2, tmp_path)
    assert column(product, "dice").min() > 0.9
    assert column(product, "dice").mean() > column(baseline, "dice").mean()
    assert (errors(product, "volume_ml_total") / column(product, "true_volume_ml_total")).mean() < 0.05
    assert errors(product, "evans_index").max() < 0.015
    assert "| neuroct | threshold |" in (tmp_path / "summary.md").read_text(encoding="utf-8")
