"""Export needs Jinja2 and matplotlib, and a test must not change Slicer's own Python."""

import importlib
import sys
from pathlib import Path

import slicer
import slicer.packaging

from neuroct.panel.export import REPORT_PACKAGES


def borrow_report_packages():
    """If Slicer lacks them, install them in its temporary folder, for this run and the next."""
    folder = str(Path(slicer.app.temporaryPath) / "NeuroCT-report-packages")
    sys.path.append(folder)
    if not slicer.packaging.pip_check(REPORT_PACKAGES):
        slicer.packaging.pip_install(["--target", folder, *REPORT_PACKAGES], show_progress=False)
        importlib.invalidate_caches()
