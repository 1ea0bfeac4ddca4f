"""What the user has asked for in one scan: clicks, region, training and the method's parameters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from AneurysmSegmentationLib import training
from neuroct.aneurysm import AneurysmParameters, Tissue
from neuroct.scene.case import Case
from neuroct.scene.markups import read_box_corners, read_points, same_points


@dataclass(frozen=True, eq=False)
class Request:
    """`region_lps` holds the corners of the region of interest, or no rows. `training` names the sets in use."""

    clicks_lps: np.ndarray
    region_lps: np.ndarray
    points: dict[Tissue, np.ndarray]
    all_vessels: bool
    parameters: AneurysmParameters
    training: dict[str, Any]

    @classmethod
    def of(cls, case: Case) -> "Request":
        region = case.find("region")
        return cls(
            read_points(case.find("clicks")),
            read_box_corners(region) if region and len(read_points(region)) else np.empty((0, 3)),
            training.placed_points(case),
            case.get("all_vessels", False),
            case.parameters(AneurysmParameters()),
            training.choice(case),
        )

    @property
    def is_empty(self) -> bool:
        return not (len(self.clicks_lps) or self.all_vessels)

    @property
    def stored(self) -> dict[str, Any]:
        """The form that a case keeps with the result."""
        return {
            "clicks_lps": self.clicks_lps,
            "places_lps": [self.region_lps, *self.points.values()],
            "settings": {"all_vessels": self.all_vessels, **vars(self.parameters), **self.training},
        }

    def same_clicks(self, stored: dict[str, Any]) -> bool:
        return same_points(self.clicks_lps, stored["clicks_lps"])

    def same_method(self, stored: dict[str, Any]) -> bool:
        """Whether all but the clicks is as it was."""
        own = self.stored
        return own["settings"] == stored["settings"] and all(map(same_points, own["places_lps"], stored["places_lps"]))


def move_points_with_scan(case: Case) -> None:
    """A scan that was put under a transform, as by registration, takes along the points that were placed in it."""
    transform, measured = case.scan_node.GetParentTransformNode(), case.get("request")
    if not transform or case.get("scan_was_transformed"):
        return
    roles = ("clicks", *map(training.role_of, Tissue))
    _region, *training_points = measured["places_lps"]
    for role, placed_lps in zip(roles, (measured["clicks_lps"], *training_points), strict=True):
        points = case.find(role)
        if points and not points.GetParentTransformNode() and same_points(read_points(points), placed_lps):
            points.SetAndObserveTransformNodeID(transform.GetID())
