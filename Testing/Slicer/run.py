"""Drives both real panels through their self-tests and all scenarios, and exits 1 at the first failure.

Slicer --testing --additional-module-paths AneurysmSegmentation VentriclePVE --python-script Testing/Slicer/run.py

Words after the script choose the scenarios whose names hold one of them. The full path of a tilted DICOM head CT's
folder runs the ventricle scenarios on that head instead.
"""

import sys
from pathlib import Path

import slicer

from Testing.Slicer import aneurysm, ventricles
from Testing.Slicer.driver import run_scenarios
from Testing.Slicer.report_packages import borrow_report_packages

heads = [Path(argument) for argument in sys.argv[1:] if Path(argument).is_absolute()]
words = [argument for argument in sys.argv[1:] if Path(argument) not in heads]
on_real_heads = [("VentriclePVE", ventricles.ON_A_REAL_HEAD, series) for series in heads]
on_phantoms = [("AneurysmSegmentation", aneurysm.SCENARIOS, None), ("VentriclePVE", ventricles.SCENARIOS, None)]

borrow_report_packages()
for module, scenarios, series in on_real_heads or on_phantoms:
    if words:
        scenarios = [one for one in scenarios if any(word in f"{one.__module__}.{one.__name__}" for word in words)]
    elif not series:
        slicer.selfTests[module]()
    run_scenarios(module, scenarios, series)
