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


class VentriclePVE(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Ventricle PVE")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Segmentation")]
        parent.dependencies = ["Markups", "Plots", "SampleData", "SegmentEditor", "Terminologies"]
        parent.contributors = ["The NeuroCT contributors"]
        parent.helpText = _(
            "<p>Measures the ventricles in a head CT without contrast. Choose the scan and press <b>Apply</b>; "
            "there is a phantom to try in Sample Data, under NeuroCT.</p>"
            "<p>Scroll through the outline. Correct it with points, with alpha, or in Segment Editor. "
            "Click an index in the table to see its calipers, and drag their ends if you disagree.</p>"
            "<p>Research software, not a medical device.</p>"
        )
        parent.acknowledgementText = _(
            "The method follows Volkau, Puspitasari and Nowinski (2010), with partial volume estimation (PVE)."
        )
        slicer.app.connect("startupCompleted()", self._register)

    def _register(self) -> None:
        from neuroct.panel.startup import load_terminology, register_sample

        load_terminology()
        register_sample("HeadCTPhantom", self.resourcePath("Icons/HeadCTPhantom.png"), _add_sample)


def _add_sample() -> Any:
    from VentriclePVELib.sample import add_head_phantom

    return add_head_phantom(slicer.mrmlScene)


def VentriclePVEWidget(parent: Any = None) -> Any:
    """Stands for the class of that name: Slicer looks for it at start-up, and calls it when the panel first opens."""
    from neuroct.panel.opening import open_panel

    return open_panel("VentriclePVE", parent)


class VentriclePVETest(ScriptedLoadableModuleTest):
    def test_panel(self) -> None:
        from VentriclePVELib.self_test import measure_the_sample

        measure_the_sample()
