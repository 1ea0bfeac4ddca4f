"""Volkau, Puspitasari and Nowinski (2010) up to the local rule, slice by slice, with scikit-learn.

The snake is left out, which makes this baseline faster than the paper's method.
"""

from itertools import product

import numpy as np
from sklearn.mixture import GaussianMixture

from Testing.Validation.case import Answer, Question
from Testing.Validation.methods.threshold import counted

HISTOGRAM_HU, DARKEST_CSF_HU, START_HU = (0, 75), -15, [[6.0], [32.0], [55.0]]
ALPHA, FEWEST_PIXELS = 0.5, 1000
DIRECTIONS = [step for step in product((-1, 0, 1), repeat=2) if any(step)]


def textbook_ventricles(question: Question) -> Answer:
    csf = np.array([_csf_in(plane.astype(np.float32)) for plane in question.image.voxels])
    return counted(question, csf)


def _csf_in(plane: np.ndarray) -> np.ndarray:
    brain = plane[(plane >= HISTOGRAM_HU[0]) & (plane <= HISTOGRAM_HU[1])]
    if len(brain) < FEWEST_PIXELS:
        return np.zeros(plane.shape, bool)
    csf_hu, brain_hu, _ = GaussianMixture(3, means_init=START_HU, random_state=0).fit(brain[:, None]).means_.ravel()
    below = (plane > DARKEST_CSF_HU) & (plane <= ALPHA * csf_hu + (1 - ALPHA) * brain_hu)
    joined = below.copy()
    for step in DIRECTIONS:
        first, third = np.roll(plane, step, (0, 1)), np.roll(plane, np.negative(step), (0, 1))
        mostly_csf = (third > plane) & (third - plane >= ALPHA * (third - first))
        joined |= np.roll(below, step, (0, 1)) & mostly_csf & (third <= HISTOGRAM_HU[1])
    return joined
