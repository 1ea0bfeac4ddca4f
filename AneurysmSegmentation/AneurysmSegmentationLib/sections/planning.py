"""What sizing a device takes, for the selected aneurysm: the arteries at its neck, and the way through them."""

from dataclasses import replace
from typing import Any

import numpy as np
from slicer.i18n import tr as _

from AneurysmSegmentationLib import display, markups, plan_markups
from AneurysmSegmentationLib.sections import views
from AneurysmSegmentationLib.sections.cross_section import CrossSection
from AneurysmSegmentationLib.sections.diameter_plot import DiameterPlot
from AneurysmSegmentationLib.sections.state import AneurysmSection, State
from AneurysmSegmentationLib.values import caliper_of, short_location
from neuroct.aneurysm.planning import ParentArtery, Profile
from neuroct.caliper import Caliper
from neuroct.panel.callouts import Callout, Callouts
from neuroct.panel.controls import allow, offer
from neuroct.panel.notices import Notice
from neuroct.panel.table import ResultsTable, Row
from neuroct.scene.markups import read_points, same_points
from neuroct.segments import NECK_COLOUR, Colour, sac_segment

_LANDING_MM = 5.0  # beyond each end of the neck, where the handles start


class Planning(AneurysmSection):
    """A plan is computed and drawn only while its step is open. The scene keeps the handles and the chosen artery."""

    follows_drags = True

    def connect(self) -> None:
        ui, actions = self.ui, self.actions
        self.table, self.notice = ResultsTable(ui.planTable), Notice(ui.planLabel)
        self.plot, self.cross_section = DiameterPlot(ui.plotArea), CrossSection(ui, actions)
        self.callouts = Callouts()
        actions.on_choice(ui.planSacComboBox, self._select)
        actions.on_choice(ui.distalComboBox, self._choose_distal)
        self._asked: Any = None
        self._answer: tuple[Any, ParentArtery | None] = None, None
        self._drawn: Any = None

    def forget(self) -> None:
        self._asked, self._answer = None, (None, None)
        self.put_away()

    def put_away(self) -> None:
        """Labels give lengths, so they stand only while the panel is there to keep them true."""
        self.cross_section.stop()
        self.callouts.show(())
        self._drawn = None
        if self.state.chosen:
            plan_markups.remove(self.state.case)
            display.set_planning(self.state.case, False)

    @property
    def hint(self) -> str | None:
        if not self.profile:
            return None
        if self.state.is_lumen or self.state.case.get("all_vessels"):
            return _("Drag the two green handles along the artery, in the 3D view.")
        return _("Drag the two green handles. For a longer artery, tick All vessels.")

    @property
    def parent(self) -> ParentArtery | None:
        """That of the values on show."""
        return self._answer[1] if self._is_answered else None

    @property
    def profile(self) -> Profile | None:
        profiles = self.parent.profiles if self.parent else ()
        return profiles[self._distal_index] if profiles else None

    def settle(self) -> None:
        state = self.state
        if not (subject := self._subject):
            self._asked = None
            self.put_away()
            return
        if not (self._is_answered or state.no_result or self.actions.job.running) and self._asked != subject:
            self._asked = subject
            self.actions.start(self.logic.plan(state.scan, state.number), lambda parent: self._keep(subject, parent))
        display.set_planning(state.case, True)
        if self._drawn != (drawn := (subject, self.parent, self.profile)):
            self._drawn = drawn
            self._draw_markups()
        if self.profile:
            self._settle_handles(self.profile)
            self.cross_section.settle(self.profile)

    def draw(self, state: State) -> None:
        ui, parent, profile = self.ui, self.parent, self.profile
        names = {
            number: f"{_(sac_segment(number).name)}  {entry.get('location', '')}".strip()
            for number, entry in enumerate(state.record["aneurysms"] if state.record else (), 1)
            if not entry.get("same_sac_as")
        }
        self._numbers = list(names)
        offer(ui.planSacComboBox, list(names.values()), self._numbers.index(state.number) if state.number else -1)
        allow(ui.planSacComboBox, state.no_aneurysm)
        warned = [_("This result has warnings. Read them under Measure.")] if self._subject and state.warnings else []
        self.notice.show([*warned, *self._notes()])
        self.table.show((_("For sizing"), _("Value")), self._rows() if self._subject else [])
        self.callouts.show(self._callouts() if self._is_answered else ())
        ui.profileArea.setVisible(profile is not None)
        if parent and profile:
            distal = [row.cells[0].replace(" diameter", "") for row in self._artery_rows(parent)][
                -len(parent.profiles) :
            ]
            offer(ui.distalComboBox, distal, self._distal_index)
            ui.distalComboBox.setVisible(len(distal) > 1)
            self.plot.show(profile, self._handles_mm(profile), self.cross_section.along_mm)

    def observe(self) -> None:
        self.cross_section.observe()

    @property
    def _subject(self) -> Any:
        """What the plan on show has to be of, or None if none is wanted."""
        state = self.state
        is_open = self.ui.steps.currentWidget() == self.ui.planTab
        if not (is_open and state.shows_values and state.entry.get("volume_mm3")) or state.blinded:
            return None
        return None if state.case.get("is_preview") else (state.case.get("revision"), state.sac.serial)

    @property
    def _is_answered(self) -> bool:
        return self._subject is not None and self._answer[0] == self._subject

    @property
    def _distal_index(self) -> int:
        return min(self.state.sac.distal, len(self.parent.profiles) - 1) if self.parent else 0

    def _keep(self, subject: Any, parent: ParentArtery | None) -> None:
        self._answer = subject, parent
        if profile := self.profile:
            handles_lps = profile.line.at(np.array(self._handles_mm(profile))).points_lps
            views.look_at(self.state.entry, views.camera_view(), handles_lps)

    def _select(self, index: int) -> None:
        self.logic.select(self.state.scan, self._numbers[index]).run()
        views.present(self.state.case)

    def _choose_distal(self, index: int) -> None:
        if index != self._distal_index:
            self.logic.set_handles(self.state.scan, self.state.number, [], distal=index)

    def _handles_mm(self, profile: Profile) -> list[float]:
        """Along the line: where they are being dragged, or were left, or else start."""
        points_lps = read_points(self.state.case.find(plan_markups.HANDLES))
        if len(places_lps := points_lps if len(points_lps) == 2 else self.state.sac.handles):
            return [profile.line.place_of(point_lps) for point_lps in places_lps]
        return np.clip(np.add(profile.neck_mm, (-_LANDING_MM, _LANDING_MM)), 0, profile.line.length_mm).tolist()

    def _settle_handles(self, profile: Profile) -> None:
        """One that was dropped is pulled onto the centerline, and the scene keeps its place."""
        state = self.state
        points_lps = profile.line.at(np.array(self._handles_mm(profile))).points_lps
        dropped_lps = read_points(state.case.find(plan_markups.HANDLES))
        if len(dropped_lps) and not same_points(dropped_lps, self._handles_lps):
            self.logic.set_handles(state.scan, state.number, points_lps.tolist(), distal=self._distal_index)
        self._handles_lps: np.ndarray = points_lps
        plan_markups.draw_handles(state.case, points_lps)

    def _calipers(self) -> list[tuple[str, Caliper, Colour]]:
        """Those that only a plan has, with their names."""
        calipers, parent = [], self.parent
        if least := self.state.entry["calipers"].get("dome_least_width_mm"):
            calipers.append((_("Least width"), caliper_of(least), plan_markups.LEAST_WIDTH_COLOUR))
        for label, artery in zip(parent.labels, parent.arteries, strict=True) if parent else ():
            calipers.append((label.replace(" diameter", ""), artery.caliper, plan_markups.DIAMETER_COLOUR))
        return calipers

    def _draw_markups(self) -> None:
        case = self.state.case
        plan_markups.remove(case)
        for name, caliper, colour in self._calipers() if self._is_answered else ():
            plan_markups.draw_caliper(case, name, caliper, colour)
        if self.parent:
            plan_markups.draw_neck_span(case, self.parent.neck_span)
        if self.profile:
            plan_markups.draw_centerline(case, self.profile.line)

    def _callouts(self) -> list[Callout]:
        def callout(name: str, length_mm: float, colour: Colour, *points_lps: np.ndarray) -> Callout:
            return Callout(f"{name}: {self._text(length_mm)}", colour, tuple(map(tuple, points_lps)))

        calipers, width = self._calipers(), self.state.values["width_mm"].caliper
        calipers += [(_("Width"), width, markups.COLOURS["width_mm"])] if width else []
        callouts = [callout(name, one.length_mm, colour, one.start_lps, one.end_lps) for name, one, colour in calipers]
        if span := self.parent and self.parent.neck_span:
            (middle_lps,) = span.at(np.array([span.length_mm / 2])).points_lps  # it may be a single point
            callouts.append(callout(_("Neck length"), span.length_mm, NECK_COLOUR, middle_lps))
        return callouts

    def _notes(self) -> list[str]:
        state = self.state
        if state.number and not state.shows_values:
            return [] if state.running else state.warnings
        if self._is_answered and not self.parent:
            return [_("No centerline passes this sac, so its arteries could not be measured.")]
        if not (parent := self.parent):
            return []
        if not parent.profiles:
            return [_("Too little of the arteries beside the neck was segmented to follow the way past it.")]
        unsure = _("The direction of flow is not known here. The thickest artery was taken as proximal.")
        return [*parent.warnings, *([] if parent.flow_is_known else [unsure])]

    def _rows(self) -> list[Row]:
        rows = []
        for key, name, colour in (
            ("dome_least_width_mm", _("Least dome width"), plan_markups.LEAST_WIDTH_COLOUR),
            ("dome_mean_width_mm", _("Mean dome width"), None),
            ("width_mm", _("Greatest dome width"), markups.COLOURS["width_mm"]),
        ):
            if (value := self.state.values.get(key)) and value.row.value is not None:
                rows.append(Row((name, value.row.text), _("Parallel to the neck's plane."), colour=colour))
        if parent := self.parent:
            cells = _("Neck length along the artery"), self._text(parent.neck_span.length_mm)
            rows += self._artery_rows(parent)
            rows.append(Row(cells, _("The stretch of centerline beneath the neck."), colour=NECK_COLOUR))
        if profile := self.profile:
            part = profile.line.part(*self._handles_mm(profile))
            tooltip, (least_mm, greatest_mm) = _("Along the centerline, with the sac left out."), part.diameter_range_mm
            for cells in (
                (_("Length between the handles"), self._text(part.length_mm)),
                (_("Diameter between the handles"), f"{least_mm:.1f} to {self._text(greatest_mm)}"),
            ):
                rows.append(Row(cells, tooltip, colour=plan_markups.HANDLE_COLOUR))
        return rows

    def _artery_rows(self, parent: ParentArtery) -> list[Row]:
        tooltip = _("Of the circle with the area of the artery's section, beside the neck.")
        return [
            Row(
                (", ".join(filter(None, (label, short_location(one.artery)))), self._text(one.caliper.length_mm)),
                tooltip,
                colour=plan_markups.DIAMETER_COLOUR,
            )
            for label, one in zip(parent.labels, parent.arteries, strict=True)
        ]

    def _text(self, length_mm: float) -> str:
        """As the sac's own lengths are given: with the caveat, if the voxel size is unknown."""
        return replace(self.state.values["max_size_mm"].row, value=length_mm).text
