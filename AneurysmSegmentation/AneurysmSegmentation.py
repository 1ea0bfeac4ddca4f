"""The module's entry point. The science is imported when the panel first opens, so that Slicer starts no slower."""

import sys
from pathlib import Path
from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleTest

_CLONE = Path(__file__).resolve().parents[1]
if (_CLONE / "neuroct").is_dir() and str(_CLONE) not in sys.path:  # a built extension has it beside this file
    sys.path.insert(0, str(_CLONE))


class AneurysmSegmentation(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Aneurysm Segmentation")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Segmentation")]
        parent.dependencies = ["Markups", "SampleData", "SegmentEditor", "Terminologies", "VolumeRendering"]
        parent.contributors = ["The NeuroCT contributors"]
        parent.helpText = _(
            "<p>Measures aneurysms in a CT angiogram. Press <b>Click an aneurysm</b> and click the sac, in a slice "
            "or in 3D; there is a phantom to try in Sample Data, under NeuroCT.</p>"
            "<p>Check the outline and the neck. Drag a caliper's end or pin it anew, move the neck, mark a leak with "
            "a training point, or edit the segments: the values follow.</p>"
            "<p>Keys: <b>A</b> aneurysm, <b>1</b> vessel point, <b>2</b> background point, <b>3</b> bone point.</p>"
            "<p>Research software, not a medical device.</p>"
        )
        parent.acknowledgementText = _("The segmentation follows Hernandez, Frangi and Sapiro (2003).")
        slicer.app.connect("startupCompleted()", self._register)

    def _register(self) -> None:
        from neuroct.panel.startup import load_terminology, register_sample

        load_terminology()
        register_sample("AneurysmPhantom", self.resourcePath("Icons/AneurysmPhantom.png"), _add_sample)


def _add_sample() -> Any:
    from AneurysmSegmentationLib.sample import add_aneurysm_phantom

    return add_aneurysm_phantom(slicer.mrmlScene)


def AneurysmSegmentationWidget(parent: Any = None) -> Any:
    """Stands for the class of that name: Slicer looks for it at start-up, and calls it when the panel first opens."""
    from neuroct.panel.opening import open_panel

    return open_panel("AneurysmSegmentation", parent)


class AneurysmSegmentationTest(ScriptedLoadableModuleTest):
    def test_panel(self) -> None:
        from AneurysmSegmentationLib.self_test import measure_the_sample

        measure_the_sample()
