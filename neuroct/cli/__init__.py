"""The `neuroct` command. Each subcommand is the function of the same name in the module of that name."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager, nullcontext
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from neuroct import __version__
from neuroct.errors import InputError
from neuroct.startup import import_for_good

OBJECTS_BETWEEN_COLLECTIONS = 500_000  # the libraries that load on first use make many, and no garbage
COMMANDS = {
    "demo": "Run both workflows on built-in phantoms.",
    "aneurysm": "Measure an aneurysm from one click.",
    "detect": "List the places that may be aneurysms, with no click.",
    "vessels": "Segment the whole arterial tree.",
    "ventricles": "Measure the ventricles in a plain head CT.",
    "train": "Build a training set from labelled CTAs.",
    "alpha": "Estimate a rater's alpha from their outline.",
    "agreement": "Compare raters, sessions and automatic values.",
    "compare": "Show what changed between two results.",
    "batch": "Measure a whole cohort.",
}


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 1 when an input is refused, and 2 when the call is wrong."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every code page has mm³
    # OpenBLAS reads this as it loads. Its threads would spin on the cores that our own threads need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with _called_command(*arguments[:2]) as called:
            _app(called)(arguments, prog_name="neuroct")
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("There is not enough memory for this input. Crop the scan, or close other programs.")


def _app(called: Mapping[str, Callable]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_neuroct)
    for name, summary in COMMANDS.items():
        app.command(name, short_help=summary, no_args_is_help=name != "demo")(called.get(name, lambda: None))
    return app


@contextmanager
def _called_command(name: str = "", scan: str = "") -> Iterator[dict[str, Callable]]:
    """Only that one is imported: the science libraries take far longer to load than the help to print.

    Meanwhile another core unpacks the scan, if it is a file that SimpleITK reads in one call.
    """
    is_image = name in COMMANDS and scan.lower().endswith((".nrrd", ".mha"))
    with import_for_good("neuroct.files.images").reading_ahead(Path(scan)) if is_image else nullcontext() as image:
        called = {name: getattr(import_for_good(f"neuroct.cli.{name}"), name)} if name in COMMANDS else {}
        wait([image] if image else [])  # standard error is diverted until then
        yield called


def _show_version(asked: bool) -> None:
    if asked:
        print(f"neuroct {__version__}")
        raise typer.Exit


def _neuroct(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Aneurysm and ventricle measurements in head CT. Research software, not a medical device."""


def _refuse(message: str) -> NoReturn:
    print("Error:", *message.splitlines(), file=sys.stderr)
    sys.exit(1)
