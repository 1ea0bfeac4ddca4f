import numpy as np
import pytest

from neuroct.volume import Volume
from Testing.Validation.benchmark import Trial
from Testing.Validation.case import Truth
from Testing.Validation.ventricle_scores import stage_scores
from Testing.Validation.ventricle_tables import stage_figures


def test_a_stage_is_scored_by_overlap_volume_and_outline():
    labels, mask = np.zeros((2, 1, 30, 30), np.uint8)
    labels[0, 5:15, 5:25] = 1
    mask[0, 5:15, 5:15] = 1
    truth = Truth(Volume(labels, np.ones(3)), {"volume_ml.total": 0.2})
    stages = {"snake": stage_scores(truth, Volume(mask > 0, np.ones(3)))}
    trial = Trial("neuroct", "block", "1 mm", 0, {}, {"volume_ml.total": 0.21}, truth.values, (), stages)
    snake, summed = stage_figures([trial]).values()
    assert list(snake.values()) == pytest.approx([2 / 3, -50, 50, 40 / 60])
    assert list(summed.values()) == pytest.approx([5, 5])
