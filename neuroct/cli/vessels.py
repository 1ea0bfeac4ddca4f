"""`neuroct vessels`."""

from typing import Any

from neuroct.aneurysm import AneurysmParameters
from neuroct.cli.console import print_values, print_warnings, progress_bar
from neuroct.cli.method import Training, with_method_options
from neuroct.cli.options import Out, Scan, Series
from neuroct.quantity import VESSEL_QUANTITIES
from neuroct.runs.aneurysm import run_vessels


@with_method_options
def vessels(scan: Scan, out: Out, series: Series = None, training: Training = None, **method: Any) -> None:
    """Segment all contrast-filled vessels in a CTA, with no click."""
    parameters = AneurysmParameters(**method)
    with progress_bar() as progress:
        record = run_vessels(scan, out, parameters, series=series, training=training, progress=progress)
    print_values("Vessels", [(shown.label, shown.text(record[key])) for key, shown in VESSEL_QUANTITIES.items()])
    print_warnings(record["warnings"])
