"""The list of coils, for the packing density."""

from typing import TYPE_CHECKING

from slicer.i18n import tr as _

from AneurysmSegmentationLib.sections.results import BLANK
from AneurysmSegmentationLib.sections.state import State
from neuroct.aneurysm.sac import Coil, packing_density
from neuroct.panel.controls import allow, unless
from neuroct.panel.table import ResultsTable, Row
from neuroct.quantity import PACKING_DENSITY

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget

_MM_PER_CM = 10  # coils are sold by the centimetre


class Coils:
    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel, self.table = panel, ResultsTable(panel.ui.coilsTable)
        panel.on_click(panel.ui.addCoilButton, self._add)
        panel.on_click(panel.ui.removeCoilButton, self._remove)

    def refresh(self, state: State) -> None:
        coils = state.sac.notes.coils if state.number else ()
        volume_mm3 = state.entry["volume_mm3"] if state.entry and not state.outdated else None
        rows = [
            Row(
                (
                    _("Coil {number}").format(number=number),
                    f"{coil.wire_diameter_mm:g} mm",
                    f"{coil.length_mm / _MM_PER_CM:g} cm",
                    PACKING_DENSITY.text(packing_density(coils[:number], volume_mm3)) if volume_mm3 else BLANK,
                ),
                _("The packing density with this coil and those before it."),
                bold=number == len(coils),
            )
            for number, coil in enumerate(coils, 1)
        ]
        self.table.show((_("Coil"), _("Thickness"), _("Length"), _("Packing density")), rows)
        allow(self._panel.ui.addCoilButton, state.no_aneurysm)
        allow(self._panel.ui.removeCoilButton, state.no_aneurysm or unless(coils, _("There are no coils.")))

    def _add(self) -> None:
        ui = self._panel.ui
        coil = Coil(ui.wireSpinBox.value, ui.coilLengthSpinBox.value * _MM_PER_CM)
        self._set([*self._panel.state.sac.notes.coils, coil])

    def _remove(self) -> None:
        """The selected coil, or else the last."""
        coils = list(self._panel.state.sac.notes.coils)
        del coils[self.table.table.currentRow()]
        self._set(coils)

    def _set(self, coils: list[Coil]) -> None:
        self._panel.run_soon(self._panel.logic.set_coils(self._panel.scan_node, self._panel.state.number, coils))
