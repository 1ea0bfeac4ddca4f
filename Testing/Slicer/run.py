"""Drives both real panels through their self-tests and through export, and exits 1 at the first failure.

    Slicer --testing --additional-module-paths AneurysmSegmentation VentriclePVE --python-script Testing/Slicer/run.py

Export needs Jinja2 and matplotlib in Slicer's Python, and under `--testing` Slicer installs nothing.
"""

import slicer

from neuroct.panel.driver import run_scenarios
from Testing.Slicer import aneurysm_files, ventricle_files

for module in ("AneurysmSegmentation", "VentriclePVE"):
    slicer.selfTests[module]()
run_scenarios("AneurysmSegmentation", aneurysm_files.SCENARIOS)
run_scenarios("VentriclePVE", ventricle_files.SCENARIOS)
