"""`python -m Testing.Validation.timings`: the time and memory of what surrounds a measurement, on phantoms."""

import argparse
import os
import platform
from pathlib import Path
from tempfile import TemporaryDirectory

from neuroct import __version__
from Testing.Validation.timings import commands, reading, writing
from Testing.Validation.timings.inputs import LARGE, USUAL, Inputs
from Testing.Validation.timings.meter import print_table

TABLES = {
    "reading": ("Reading, in Python", reading.rows),
    "writing": ("Correcting and writing, in Python", writing.rows),
    "commands": ("Commands, from start to exit", commands.rows),
    "batch": ("Batches, from start to exit", commands.batch_rows),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m Testing.Validation.timings", description=__doc__)
    parser.add_argument("--large", action="store_true", help="Ten times the size: takes 10 GB of disk and of memory.")
    parser.add_argument("--only", choices=TABLES, action="append", help="Just this table. Repeat it for several.")
    parser.add_argument("--inputs", type=Path, help="A folder in which to keep the inputs for the next run.")
    options = parser.parse_args()
    print(f"NeuroCT {__version__}, Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.")
    with TemporaryDirectory() as scratch:
        inputs = Inputs(options.inputs or Path(scratch, "inputs"), LARGE if options.large else USUAL)
        for name in options.only or [name for name in TABLES if not (options.large and name == "batch")]:
            title, rows = TABLES[name]
            print_table(title, rows(inputs, Path(scratch, name)))


if __name__ == "__main__":
    main()
