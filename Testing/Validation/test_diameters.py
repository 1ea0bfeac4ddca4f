import numpy as np
import pytest

from Testing.Validation.diameters import SCANNERS, diameter_errors_mm


@pytest.mark.parametrize("scanner", SCANNERS)
def test_the_diameters_of_scanned_arteries_are_right_to_a_fifth_of_a_millimetre(scanner):
    assert np.mean(diameter_errors_mm(SCANNERS[scanner])) < 0.2
