"""What the modules add to the application once it has started. It imports no science, so it costs no time."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import slicer

_CATEGORY = "NeuroCT"
_TERMINOLOGY = Path(__file__).parents[2] / "Resources" / "NeuroCT.term.json"


def load_terminology() -> None:
    """Slicer's own lists have no term for an aneurysm."""
    slicer.modules.terminologies.logic().LoadTerminologyFromFile(str(_TERMINOLOGY))


def register_sample(name: str, thumbnail: str, load: Callable[[], Any]) -> None:
    """A Sample Data entry that needs no download: `load` computes a volume node and returns it."""
    from SampleData import SampleDataLogic

    def on_click(_source: Any) -> None:
        with slicer.util.WaitCursor():
            slicer.util.setSliceViewerLayers(background=load(), fit=True)

    SampleDataLogic.registerCustomSampleDataCategory(_CATEGORY, title=_CATEGORY)
    SampleDataLogic.registerCustomSampleDataSource(
        category=_CATEGORY, sampleName=name, uris="", thumbnailFileName=thumbnail, customDownloader=on_click
    )
