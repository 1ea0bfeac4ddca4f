"""The comparison with an earlier result."""

from slicer.i18n import tr as _

from neuroct.panel.comparison import CHANGED, Comparison
from neuroct.studies.follow_up import Subject
from VentriclePVELib.logic import VentriclePVELogic
from VentriclePVELib.sections.state import State

_MOST_LISTED = 3


class FollowUp(Comparison[VentriclePVELogic, State]):
    def _finding(self, subject: Subject) -> str:
        """A long list would only repeat the table, and push it off the screen."""
        changed = [change for change in subject.changes if change.verdict in CHANGED]
        if len(changed) <= _MOST_LISTED:
            return subject.summary
        first, text = changed[0], _("Changed: {name} {difference}, and the other values in bold.")
        return text.format(name=first.quantity.in_sentence, difference=first.difference_text)
