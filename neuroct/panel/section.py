"""A part of a panel, and the state that it is drawn from."""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from slicer.i18n import tr as _

from neuroct.errors import InputError
from neuroct.panel.actions import Actions
from neuroct.results.record import Record
from neuroct.scene.case import Case
from neuroct.scene.logic import CaseLogic, Status


@dataclass(frozen=True)
class PanelState:
    """One reading of the scene. The `no_...` properties say why a control is disabled, or are None.

    `outdated` puts the status into words, and `unreadable` says why the chosen node cannot be measured.
    """

    chosen: Case | None = None
    status: Status = Status.NOT_MEASURED
    record: Record | None = None
    outdated: str | None = None
    unreadable: str | None = None
    running: bool = False

    @property
    def case(self) -> Case:
        """`chosen`, for an action that cannot do without one."""
        if self.chosen is None:
            raise InputError(self.no_scan)
        return self.chosen

    @property
    def scan(self) -> Any:
        return self.case.scan_node

    @property
    def no_scan(self) -> str | None:
        return self.unreadable if self.chosen else _("Load a scan and choose it above.")

    @property
    def no_action(self) -> str | None:
        return _("Wait for the running step, or cancel it.") if self.running else self.no_scan

    @property
    def no_result(self) -> str | None:
        return self.no_action or self.outdated

    @property
    def shows_values(self) -> bool:
        """Values that follow a markup stay on show; all others that are out of date are blanked."""
        return self.status in (Status.CURRENT, Status.MARKUPS_MOVED)

    @property
    def warnings(self) -> list[str]:
        """While a run is under way there is no button to press."""
        if not self.record:
            return []
        return self.record["warnings"] if self.shows_values or self.running else [self.outdated or ""]


Logic = TypeVar("Logic", bound=CaseLogic)
State = TypeVar("State", bound=PanelState)


class Section(Generic[Logic, State]):
    """It knows the form, the logic and the state, and neither the widget nor the other sections.

    `state` is the one that was last drawn, and so the one that the user acts on. While the mouse drags a markup,
    only a section that `follows_drags` is drawn.
    """

    follows_drags: ClassVar[bool] = False
    state: State

    def __init__(self, ui: Any, logic: Logic, actions: Actions) -> None:
        self.ui, self.logic, self.actions = ui, logic, actions
        self.connect()

    def connect(self) -> None:
        """Connect the controls."""

    def settle(self) -> None:
        """Finish what the user has begun. It comes before each drawing, unless the mouse holds a markup."""

    def draw(self, state: State) -> None:
        """Show the state. This starts no work."""

    def observe(self) -> None:
        """Watch what the section shows besides the case's own nodes."""

    def drop_lengths(self) -> None:
        """Lengths stand beside their lines only while the panel is there to keep them true. The next draw has them."""

    def forget(self) -> None:
        """Another scan was chosen, or this one is leaving the scene."""

    @property
    def hint(self) -> str | None:
        """What to do now, while one of the section's tools is in use."""
        return None
