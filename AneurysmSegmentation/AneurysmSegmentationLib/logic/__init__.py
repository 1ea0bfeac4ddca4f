"""The module's scripting interface, with one file for each kind of work. docs/slicer-scripting.md has examples."""

from AneurysmSegmentationLib.logic.exporting import Exporting
from AneurysmSegmentationLib.logic.planning import Planning
from AneurysmSegmentationLib.logic.teaching import Teaching


class AneurysmSegmentationLogic(Teaching, Planning, Exporting):
    """`scan` is a scan, or a lumen from elsewhere as a label map, segmentation or model.

    Aneurysms are numbered from 1, in the order of the clicks.
    """
