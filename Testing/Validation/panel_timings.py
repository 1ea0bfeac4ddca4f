"""How long the real panels take, as a Markdown table. Add `--large` for inputs of ten times the usual size.

Slicer --testing --additional-module-paths AneurysmSegmentation VentriclePVE \
    --python-script Testing/Validation/panel_timings.py
"""

import sys
import time

import slicer

MODULES = ("AneurysmSegmentation", "VentriclePVE")


def opening_seconds(module):
    started = time.perf_counter()
    slicer.util.selectModule(module)
    return time.perf_counter() - started


def main():
    openings = {module: opening_seconds(module) for module in MODULES}
    from Testing.Validation.panels.jobs import print_table  # only now, or opening would not pay for the imports

    print_table(openings, large="--large" in sys.argv)


if __name__ == "__main__":
    main()
