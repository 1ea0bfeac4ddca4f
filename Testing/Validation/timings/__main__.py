"""`python -m Testing.Validation.timings`: the time and memory of what surrounds a measurement."""

import argparse
import compileall
import os
import platform
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from neuroct import __version__
from Testing.Validation.timings import commands, reading, targets, writing
from Testing.Validation.timings.inputs import LARGE, USUAL, Inputs
from Testing.Validation.timings.meter import print_table

TITLES = {
    "targets": "Commands beside what they are held against, from start to exit",
    "reading": "Reading, in Python",
    "writing": "Correcting and writing, in Python",
    "commands": "Commands, from start to exit",
    "batch": "Batches, from start to exit",
}


def main() -> None:
    options = _parser().parse_args()
    compileall.compile_dir(targets.ROOT / "neuroct", quiet=1)  # as installing it does
    scans = targets.Scans(options.cta, options.lps, options.head, options.tree)
    tables = partial(targets.rows, scans), reading.rows, writing.rows, commands.rows, commands.batch_rows
    rows = dict(zip(TITLES, tables, strict=True))
    print(f"NeuroCT {__version__}, Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.")
    with TemporaryDirectory() as scratch:
        inputs = Inputs(options.inputs or Path(scratch, "inputs"), LARGE if options.large else USUAL)
        for name in options.only or [name for name in TITLES if not (options.large and name == "batch")]:
            print_table(TITLES[name], rows[name](inputs, Path(scratch, name)))
    if options.slicer:
        targets.print_panel_table(options.slicer, large=options.large)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m Testing.Validation.timings", description=__doc__)
    parser.add_argument("--large", action="store_true", help="Ten times the size: takes 10 GB of disk and of memory.")
    parser.add_argument("--only", choices=TITLES, action="append", help="Just this table. Repeat it for several.")
    parser.add_argument("--inputs", type=Path, help="A folder in which to keep the inputs for the next run.")
    parser.add_argument("--slicer", type=Path, help="Slicer's launcher, to time the panels too.")
    own = parser.add_argument_group("Scans of your own for the table 'targets', in place of the phantoms")
    own.add_argument("--cta", type=Path, help="A CTA.")
    own.add_argument("--lps", type=float, nargs=3, help="A point in its aneurysm.")
    own.add_argument("--head", type=Path, help="A folder with one DICOM series of a head.")
    own.add_argument("--tree", type=Path, help="A mask of an arterial tree.")
    return parser


if __name__ == "__main__":
    main()
