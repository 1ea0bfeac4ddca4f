"""The view that shows the neck best, as a camera and as C-arm angles."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class View:
    """`direction_lps` runs from the camera, which stands for the detector, to the neck. Both vectors are unit length."""

    direction_lps: np.ndarray
    up_lps: np.ndarray

    @property
    def lao_degrees(self) -> float:
        """The detector's turn from in front of the patient towards their left; negative is RAO."""
        left, posterior, _ = -self.direction_lps
        return float(np.degrees(np.arctan2(left, -posterior)))

    @property
    def cranial_degrees(self) -> float:
        """The detector's tilt towards the head; negative is caudal."""
        return float(np.degrees(np.arcsin(np.clip(-self.direction_lps[2], -1, 1))))

    @property
    def c_arm(self) -> str:
        """Both angles as they are called out, such as "RAO 30°, cranial 15°"."""
        lao, cranial = round(self.lao_degrees), round(self.cranial_degrees)
        return f"{'RAO' if lao < 0 else 'LAO'} {abs(lao)}°, {'caudal' if cranial < 0 else 'cranial'} {abs(cranial)}°"
