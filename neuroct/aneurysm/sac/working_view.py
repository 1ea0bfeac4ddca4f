"""Working projections: the C-arm views that show the neck best."""

from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.sac.inscribed_spheres import InscribedSpheres
from neuroct.aneurysm.sac.morphometry import Neck, longest_chord
from neuroct.errors import InputError
from neuroct.numerics.vectors import lengths, unit

# An X-ray image is the same from either side, so a detector in front of the patient covers every turn.
LAO_DEGREES, CRANIAL_DEGREES = np.arange(-90, 91, 5), np.arange(-40, 41, 5)  # as far as a C-arm swings
LEAST_SHOWN = 0.9  # of the neck's length; some view within reach always shows this much
FORESHORTENING_COST, TILT_COST = 1.5, 0.7  # against 1 for a neck that is wholly hidden
WINDOW_HEIGHT = 0.3  # of the line above the neck that should stay clear, in neck radii
SHORTLIST, MOST_SPHERES = 150, 400
VIEWS, APART_DEGREES = 3, 19.0


@dataclass(frozen=True, eq=False)
class View:
    """`direction_lps` runs from the camera, which stands for the detector, to the neck. Both are unit vectors."""

    direction_lps: np.ndarray
    up_lps: np.ndarray

    @classmethod
    def from_angles(cls, lao_degrees: float, cranial_degrees: float) -> "View":
        """As the C-arm shows it, with the head up. RAO and caudal angles are negative."""
        if not (abs(lao_degrees) <= 180 and abs(cranial_degrees) < 90):
            raise InputError("Give an LAO or RAO angle of at most 180°, and a cranial or caudal angle under 90°.")
        direction = _directions(np.array(lao_degrees), np.array(cranial_degrees))
        return cls(direction, unit(np.array([0, 0, 1]) - direction[2] * direction))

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


def working_views(neck: Neck, vessels: InscribedSpheres) -> list[View]:
    """The best few that a C-arm can take: the neck at its full length and edge on, with no vessel across it."""
    lao, cranial = (angles.ravel() for angles in np.meshgrid(LAO_DEGREES, CRANIAL_DEGREES))
    directions, chord = _directions(lao, cranial), longest_chord(neck.curve_lps)
    shown = lengths(np.cross(directions, unit(chord.end_lps - chord.start_lps)))
    costs = FORESHORTENING_COST * (1 - shown) + TILT_COST * np.abs(directions @ neck.normal_lps)
    best = np.flatnonzero(shown > LEAST_SHOWN)
    best = best[costs[best].argsort()[:SHORTLIST]]
    best = best[np.argsort(costs[best] + _hidden_fractions(neck, chord.length_mm / 2, vessels, directions[best]))]
    views: list[View] = []
    while len(views) < VIEWS and len(best):
        views.append(View.from_angles(lao[best[0]], cranial[best[0]]))
        best = best[np.abs(directions[best] @ directions[best[0]]) < np.cos(np.radians(APART_DEGREES))]
    return views


def _directions(lao_degrees: np.ndarray, cranial_degrees: np.ndarray) -> np.ndarray:
    lao, cranial = np.radians(lao_degrees), np.radians(cranial_degrees)
    return np.stack([-np.sin(lao) * np.cos(cranial), np.cos(lao) * np.cos(cranial), -np.sin(cranial)], axis=-1)


def _hidden_fractions(neck: Neck, radius_mm: float, vessels: InscribedSpheres, directions: np.ndarray) -> np.ndarray:
    """How much of a line just above the neck the vessels cover, in each direction."""
    middle_lps = neck.centre_lps + WINDOW_HEIGHT * radius_mm * neck.normal_lps
    vessels = vessels[vessels.gaps_mm(middle_lps[None])[:, 0] > radius_mm]  # the others are the parent, at the neck
    vessels = vessels[np.arange(0, len(vessels.radii_mm), 1 + len(vessels.radii_mm) // MOST_SPHERES)]
    sideways, offsets = unit(np.cross(directions, neck.normal_lps)), vessels.centres_lps - middle_lps
    across, above = sideways @ offsets.T, np.cross(sideways, directions) @ offsets.T
    half_chords_mm2 = vessels.radii_mm**2 - above**2
    hidden = [((across - place) ** 2 < half_chords_mm2).any(axis=1) for place in np.linspace(-0.8, 0.8, 9) * radius_mm]
    return np.mean(hidden, axis=0)
