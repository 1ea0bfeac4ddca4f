"""The options of the vessel segmentation, which `aneurysm` and `vessels` share."""

import inspect
import re
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from neuroct.aneurysm import AneurysmParameters

PANEL = "Method (for a number: what raising it gives)"

Command = TypeVar("Command", bound=Callable)
Training = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A training set from `neuroct train` or Slicer, in place of the bundled one."),
]


def with_method_options(command: Command) -> Command:
    """Turns a command's `**method` into one option for each parameter, with the dataclass's default and words."""
    effects = dict(re.findall(r"^\s*(\w+): (.+)$", AneurysmParameters.__doc__ or "", re.MULTILINE))
    options = [
        inspect.Parameter(
            field.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[field.type, typer.Option(help=effects.get(field.name), rich_help_panel=PANEL)],
        )
        for field in fields(AneurysmParameters)
    ]
    own = [one for one in inspect.signature(command).parameters.values() if one.kind != one.VAR_KEYWORD]
    command.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
    command.__annotations__ = {one.name: one.annotation for one in [*own, *options]}
    return command
