import json

import numpy as np
import pytest
import SimpleITK as sitk

from neuroct.aneurysm import (
    FeatureCache,
    Guidance,
    Tissue,
    TrainingSet,
    collect_labels,
    collect_points,
    measure_aneurysms,
    segment_vessels,
)
from neuroct.aneurysm.lumen.classifier import trained_classifier
from neuroct.aneurysm.parameters import AneurysmParameters
from neuroct.cli import main
from neuroct.errors import InputError
from neuroct.files.training import read_training_set, write_training_set
from neuroct.phantoms.angiogram import aneurysm_phantom
from neuroct.phantoms.training.points import SEEDS, ScannedPhantom
from Testing.Unit.aneurysm.scans import UPRIGHT, label_at, rod, with_balls

POINTS = {
    Tissue.VESSEL: [(0, 0, 0), (0, 0, 3), (3, 0, 0), (8, 0, -4.25), (8, 1.3, -4.25)],
    Tissue.BACKGROUND: [(8, -8, 8), (-8, -8, 8)],
    Tissue.BONE: [(0, 7, 0), (0, 10, 0), (3, 12, 2)],
}
LEAK = (0, -5.3, 1)


@pytest.fixture(scope="module")
def phantom():
    return aneurysm_phantom(pose_degrees=UPRIGHT)


@pytest.fixture(scope="module")
def leaking(phantom):
    return with_balls(phantom.scan, LEAK, 2.3, 350)


@pytest.mark.parametrize("tissue", [Tissue.BACKGROUND, Tissue.BONE])
def test_one_point_corrects_a_leak_without_new_features(phantom, leaking, tissue):
    cache = FeatureCache()
    assert label_at(measure_aneurysms(leaking, (0, 0, 0), cache=cache), LEAK) > 0
    computed = cache.computations
    result = measure_aneurysms(leaking, (0, 0, 0), guidance=Guidance(points={tissue: [LEAK]}), cache=cache)
    assert cache.computations == computed
    assert label_at(result, (0, -6.8, 1)) == 0
    assert result.aneurysms[0].values["volume_mm3"] == pytest.approx(phantom.volume_mm3, rel=0.08)


def test_one_point_corrects_a_leak_in_the_whole_tree(leaking):
    result = segment_vessels(leaking, guidance=Guidance(points={Tissue.BACKGROUND: [LEAK]}))
    assert [label_at(result, point) for point in [(0, -6.8, 1), (0, 1, 0), (8, 0, -4.25)]] == [0, 1, 1]


def test_one_vessel_point_adds_a_lobe_that_fills_late(phantom):
    scan, guidance = with_balls(phantom.scan, LEAK, 2.6, 200), Guidance(points={Tissue.VESSEL: [LEAK]})
    assert label_at(measure_aneurysms(scan, (0, 0, 0)), (0, -7, 1)) == 0
    result = measure_aneurysms(scan, (0, 0, 0), guidance=guidance)
    assert [label_at(result, point) > 0 for point in [(0, -7, 1), (1.7, -5.3, 1), (0, -8.6, 1)]] == [True, True, False]


def test_a_few_points_can_replace_the_bundled_set(phantom):
    result = measure_aneurysms(phantom.scan, (0, 0, 0), guidance=Guidance(TrainingSet(), POINTS))
    assert result.aneurysms[0].values["volume_mm3"] == pytest.approx(phantom.volume_mm3, rel=0.08)


def test_a_set_that_calls_the_lumen_bone_is_overruled_by_the_scans_own_points(phantom):
    bundled = TrainingSet.bundled()
    swapped = TrainingSet(bundled.features, np.array([2, 1, 0])[bundled.tissues], bundled.scans)
    assert label_at(segment_vessels(phantom.scan, guidance=Guidance(swapped)), (0, 1, 1)) == 1


def test_an_artery_that_a_label_map_leaves_out_is_not_learned_as_bone():
    phantom = aneurysm_phantom(pose_degrees=UPRIGHT, bone_gap_mm=None)
    scan = with_balls(phantom.scan, rod((-15, 8, 5), (15, 8, 5)), 1.6, 350)
    counts = collect_labels(scan, measure_aneurysms(scan, (0, 0, 0)).labels).counts
    assert counts[Tissue.VESSEL] > 100
    assert counts[Tissue.BONE] == 0


def test_a_point_outside_the_scan_cannot_be_collected(phantom):
    with pytest.raises(InputError, match="outside the scan"):
        collect_points(phantom.scan, {Tissue.VESSEL: [(0, 0, 0), (0, 0, 99)]})


def test_the_bundled_set_is_what_the_phantoms_give():
    bundled = TrainingSet.bundled()
    stored, fresh = bundled.where(bundled.scans == "phantom 3").features, ScannedPhantom(3).tissue_points()
    assert len(stored) > 2
    assert np.abs(stored[:, None] - fresh.features).max(axis=2).min(axis=1).max() < 5e-3


def test_on_unseen_phantoms_the_network_errs_less_than_the_papers_five_features():
    seeds = range(max(SEEDS) + 1, max(SEEDS) + 7)
    unseen = TrainingSet.joined(ScannedPhantom(seed).tissue_points() for seed in seeds)

    def errors(space):
        classify = trained_classifier(TrainingSet.bundled(), AneurysmParameters(features=space))
        return np.mean(classify(unseen.features).argmax(axis=1) != unseen.tissues)

    assert errors("network") < 0.8 * errors("single-scale")


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_a_set_reads_back_the_same(phantom, tmp_path, suffix):
    training = collect_points(phantom.scan, POINTS, "=1+1; é")
    write_training_set(training, tmp_path / f"set{suffix}")
    read = read_training_set(tmp_path / f"set{suffix}")
    for column, values in vars(training).items():
        np.testing.assert_array_equal(getattr(read, column), values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1, 2]", "not a NeuroCT training set"),
        ('{"format_version": 2}', "version 2"),
        ('{"format_version": 1, "points": []}', "no training point"),
    ],
)
def test_a_file_that_is_no_set_is_refused(tmp_path, text, cause):
    (tmp_path / "set.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_training_set(tmp_path / "set.json")


def write_image(volume, path):
    image = sitk.GetImageFromArray(volume.voxels)
    image.SetSpacing(volume.spacing_mm[::-1].tolist())
    image.SetOrigin(volume.origin_lps.tolist())
    sitk.WriteImage(image, path)
    return str(path)


def test_train_takes_label_maps_and_points_and_keeps_earlier_scans(phantom, tmp_path, capsys):
    def train(*inputs):
        with pytest.raises(SystemExit) as stop:
            main(["train", *inputs, "--out", str(tmp_path / "set.csv")])
        assert stop.value.code == 0
        return capsys.readouterr()

    other = aneurysm_phantom(2.5, lumen_hu=450, seed=1)
    labelled = write_image(other.scan, tmp_path / "a.nrrd"), write_image(other.labels, tmp_path / "labels.nrrd")
    assert "not tested" in train(*labelled).err
    points = [{"label": f"{tissue.name}-1", "position": point} for tissue, rows in POINTS.items() for point in rows]
    (tmp_path / "b.mrk.json").write_text(json.dumps({"markups": [{"type": "Fiducial", "controlPoints": points}]}))
    printed = train(write_image(phantom.scan, tmp_path / "b.nrrd"), str(tmp_path / "b.mrk.json")).out
    assert "Confusion matrix" in printed
    assert float(printed.split("accuracy ")[1].split("%")[0]) > 70
    training = read_training_set(tmp_path / "set.csv")
    assert len(set(training.scans)) == 2
    train(*labelled)
    assert read_training_set(tmp_path / "set.csv").counts == training.counts
    result = measure_aneurysms(phantom.scan, (0, 0, 0), guidance=Guidance(training))
    assert result.aneurysms[0].values["volume_mm3"] == pytest.approx(phantom.volume_mm3, rel=0.08)
