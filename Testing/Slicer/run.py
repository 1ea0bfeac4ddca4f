"""Drives both real panels through their self-tests and through export, and exits 1 at the first failure.

Slicer --testing --additional-module-paths AneurysmSegmentation VentriclePVE --python-script Testing/Slicer/run.py
"""

import slicer

from neuroct.panel.driver import run_scenarios
from Testing.Slicer import aneurysm_files, ventricle_files
from Testing.Slicer.report_packages import borrow_report_packages

for module in ("AneurysmSegmentation", "VentriclePVE"):
    slicer.selfTests[module]()
borrow_report_packages()
run_scenarios("AneurysmSegmentation", aneurysm_files.SCENARIOS)
run_scenarios("VentriclePVE", ventricle_files.SCENARIOS)
