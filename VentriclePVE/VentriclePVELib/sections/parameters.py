"""The panel's controls for `VentricleParameters`, and the estimate of alpha from a drawn segment."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import slicer
from slicer.i18n import tr as _

from neuroct.panel.controls import allow, unless
from neuroct.panel.notices import Notice, Tone
from neuroct.panel.parameters import ParameterForm
from neuroct.ventricles import ALPHA_RANGE, AlphaEstimate, VentricleParameters

if TYPE_CHECKING:
    from VentriclePVELib.widget import VentriclePVEWidget


class Parameters:
    def __init__(self, panel: "VentriclePVEWidget") -> None:
        self._panel, self._logic, ui = panel, panel.logic, panel.ui
        ui.alphaSlider.minimum, ui.alphaSlider.maximum = ALPHA_RANGE
        self._controls = {
            "alpha": ui.alphaSlider,
            "continuity": ui.continuitySpinBox,
            "curvature": ui.curvatureSpinBox,
            "image_force": ui.imageForceSpinBox,
        }
        self._form = ParameterForm(VentricleParameters(), self._controls, ui.resetButton, self._set)
        self.estimate = Notice(ui.estimateLabel)
        ui.outlineSelector.setMRMLScene(slicer.mrmlScene)
        ui.outlineSelector.connect("currentSegmentChanged(QString)", panel.request_refresh)
        panel.on_click(ui.estimateButton, self._estimate_alpha)

    def refresh(self, obstacle: str | None) -> None:
        panel, ui = self._panel, self._panel.ui
        self._form.show(self._logic.parameters(panel.scan_node) if panel.case else VentricleParameters())
        for control in (*self._controls.values(), ui.resetButton):
            allow(control, obstacle)
        drawn = ui.outlineSelector.currentNode() and ui.outlineSelector.currentSegmentID()
        allow(ui.estimateButton, panel.obstacle or unless(drawn, _("Choose a segment that you have drawn.")))

    def _set(self, values: dict[str, Any]) -> None:
        if case := self._panel.case:
            self._panel.follow_inputs()  # asked for first, so that no refresh shows the values as out of date meanwhile
            case.set_parameters(replace(self._logic.parameters(case.scan_node), **values))

    def _estimate_alpha(self) -> None:
        panel, selector = self._panel, self._panel.ui.outlineSelector
        task = self._logic.estimate_alpha(panel.scan_node, selector.currentNode(), [selector.currentSegmentID()])
        panel.start(task, self._adopt)

    def _adopt(self, estimate: AlphaEstimate) -> None:
        alphas, (low, high) = list(estimate.by_slice.values()) or [estimate.alpha], ALPHA_RANGE
        text = _("Your alpha is {alpha:.2f}; slice by slice, from {least:.2f} to {most:.2f}.")
        news = text.format(alpha=estimate.alpha, least=min(alphas), most=max(alphas))
        self.estimate.show([news, *estimate.warnings], Tone.WARNING if estimate.warnings else Tone.NEWS)
        self._set({"alpha": round(min(max(estimate.alpha, low), high), 2)})
