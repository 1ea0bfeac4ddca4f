"""The options that the commands on arteries share, and the call of their runs."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from neuroct.aneurysm import AneurysmParameters
from neuroct.cli.console import progress_bar
from neuroct.cli.options import CaseLabel, Series, Spacing
from neuroct.results.record import Record

PANEL = "Method (for a number: what raising it gives)"

Command = TypeVar("Command", bound=Callable)
Training = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A training set from `neuroct train` or Slicer, in place of the bundled one."),
]


def with_method_options(command: Command) -> Command:
    """Turns a command's `**method` into one option for each parameter, with the dataclass's default and words."""
    effects = dict(re.findall(r"^\s*(\w+): (.+)$", AneurysmParameters.__doc__ or "", re.MULTILINE))
    kinds = {
        field.name: Annotated[field.type, typer.Option(help=effects.get(field.name), rich_help_panel=PANEL)]
        for field in fields(AneurysmParameters)
    }
    return _with_options(command, kinds, vars(AneurysmParameters()))


def with_run_options(command: Command) -> Command:
    """Turns a command's `**options` into all that `run_with_options` takes."""
    kinds = {"series": Series, "spacing": Spacing, "case": CaseLabel, "training": Training}
    return with_method_options(_with_options(command, kinds, dict.fromkeys(kinds)))


def run_with_options(run: Callable[..., Record], *inputs: object, spacing: object, **options: Any) -> Record:
    parameters = AneurysmParameters(**{field.name: options.pop(field.name) for field in fields(AneurysmParameters)})
    with progress_bar() as progress:
        return run(*inputs, parameters, spacing_mm=spacing, progress=progress, **options)


def _with_options(command: Command, kinds: Mapping[str, object], defaults: Mapping[str, object]) -> Command:
    """Typer reads a command's options off its signature."""
    options = [one for one in inspect.signature(command).parameters.values() if one.kind != one.VAR_KEYWORD]
    for name, kind in kinds.items():
        options.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=defaults[name], annotation=kind))
    command.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in options}
    return command
