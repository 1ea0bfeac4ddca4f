"""Fills a template. Every value is escaped, so a user's text stays text."""

import base64
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from neuroct import __version__
from neuroct.report.rows import place_text
from neuroct.report.summary import summary_of
from neuroct.segments import Colour


@dataclass(frozen=True)
class Report:
    html: str
    thumbnail_png: bytes


def render_page(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def css_colour(colour: Colour) -> str:
    return "#" + "".join(f"{round(255 * part):02x}" for part in colour)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("neuroct.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["version"] = __version__
    environment.filters["summary"] = summary_of
    environment.filters["css_colour"] = css_colour
    environment.filters["place"] = place_text
    return environment
