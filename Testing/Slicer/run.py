"""Drives both real panels through their self-tests, and exits 1 at the first failure.

Slicer --testing --additional-module-paths AneurysmSegmentation VentriclePVE --python-script Testing/Slicer/run.py
"""

import slicer

MODULES = ("AneurysmSegmentation", "VentriclePVE")

loaded = [module for module in MODULES if module in slicer.util.moduleNames()]
assert loaded == list(MODULES), f"Only these modules were loaded: {loaded}"
for module in MODULES:
    slicer.selfTests[module]()
