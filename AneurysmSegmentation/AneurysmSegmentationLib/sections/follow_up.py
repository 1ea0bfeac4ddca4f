"""The comparison with an earlier result, for which the user pairs the sacs."""

from typing import TYPE_CHECKING

from slicer.i18n import tr as _

from AneurysmSegmentationLib.sacs import Sac, read_sacs, write_sacs
from AneurysmSegmentationLib.sections.state import State
from neuroct.panel.comparison import Comparison
from neuroct.quantity import SAC_QUANTITIES
from neuroct.results.record import Record
from neuroct.scene.markups import same_points
from neuroct.segments import sac_segment

if TYPE_CHECKING:
    from AneurysmSegmentationLib.widget import AneurysmSegmentationWidget


class FollowUp:
    """A pair is kept as the earlier sac's place, not its number, so it cannot pass to a sac of another result."""

    def __init__(self, panel: "AneurysmSegmentationWidget") -> None:
        self._panel = panel
        self.comparison = Comparison(panel, panel.ui.comparisonArea)
        panel.ui.pairComboBox.connect("activated(int)", lambda index: panel.act(lambda: self._pair(index)))

    def refresh(self, state: State) -> None:
        ui, earlier = self._panel.ui, self._earlier_sacs()
        must_pair = bool(earlier and state.number) and (len(earlier) > 1 or len(state.sacs) > 1)
        pairs = [(old, new) for new, sac in enumerate(state.sacs, 1) if (old := _partner(sac, earlier))]
        self.comparison.refresh(state.no_aneurysm, (pairs or None) if must_pair else ())
        ui.pairArea.setVisible(must_pair)
        if must_pair:
            ui.pairLabel.text = _("{name} was then:").format(name=_(sac_segment(state.number).name))
            choices = [_("Not paired: choose one"), *(_describe(*sac) for sac in enumerate(earlier, 1))]
            if choices != [ui.pairComboBox.itemText(index) for index in range(ui.pairComboBox.count)]:
                ui.pairComboBox.clear()
                ui.pairComboBox.addItems(choices)
            ui.pairComboBox.currentIndex = _partner(state.sac, earlier)

    def _earlier_sacs(self) -> list[Record]:
        return (self.comparison.earlier or {}).get("aneurysms", [])

    def _pair(self, number: int) -> None:
        sacs, earlier = read_sacs(self._panel.chosen), self._earlier_sacs()
        for sac in sacs:
            if sac == self._panel.state.sac:
                sac.earlier_centre = earlier[number - 1]["centre_lps"] if number else None
            elif _partner(sac, earlier) == number:
                sac.earlier_centre = None
        write_sacs(self._panel.chosen, sacs)


def _partner(sac: Sac, earlier: list[Record]) -> int:
    """The earlier sac's number, or 0."""
    return next((n for n, old in enumerate(earlier, 1) if same_points(old["centre_lps"], sac.earlier_centre or ())), 0)


def _describe(number: int, entry: Record) -> str:
    left, posterior, superior = entry["centre_lps"]
    place = f"{'L' if left > 0 else 'R'} {abs(left):.0f}, {'P' if posterior > 0 else 'A'} {abs(posterior):.0f}, "
    place += f"{'S' if superior > 0 else 'I'} {abs(superior):.0f}"
    text = _("{name}: width {width}, at {place}")
    return text.format(
        name=_(sac_segment(number).name), width=SAC_QUANTITIES["width_mm"].text(entry["width_mm"]), place=place
    )
