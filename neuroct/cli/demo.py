"""`neuroct demo`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from neuroct.cli.console import print_values, print_warnings, progress_bar
from neuroct.cli.options import Out
from neuroct.files.nrrd import write_volume
from neuroct.phantoms.angiogram import aneurysm_phantom
from neuroct.phantoms.head import head_phantom
from neuroct.quantity import SAC_QUANTITIES, VENTRICLE_QUANTITIES, Quantity, value_at
from neuroct.runs.aneurysm import run_aneurysm
from neuroct.runs.ventricles import run_ventricles


def demo(out: Out = Path("neuroct-demo")) -> None:
    """Measure a simulated aneurysm and simulated ventricles, and show the results beside the truth."""
    with TemporaryDirectory() as scratch:
        _aneurysm(Path(scratch, "cta.nrrd"), out / "aneurysm")
        _ventricles(Path(scratch, "head.nrrd"), out / "ventricles")
    print(
        "Open the reports in a browser:",
        *(out / name / "report.html" for name in ("aneurysm", "ventricles")),
        sep="\n  ",
    )


def _aneurysm(scan: Path, out: Path) -> None:
    phantom = aneurysm_phantom()
    write_volume(scan, phantom.scan)
    with progress_bar() as progress:
        record = run_aneurysm(scan, phantom.click_lps, out, progress=progress)
    keys = ("neck_mm", "width_mm", "depth_mm", "volume_mm3")
    print_values(
        "Aneurysm", [_row(SAC_QUANTITIES[key], record["aneurysms"][0][key], getattr(phantom, key)) for key in keys]
    )
    print_warnings(record["warnings"])


def _ventricles(scan: Path, out: Path) -> None:
    phantom = head_phantom()
    write_volume(scan, phantom.scan)
    with progress_bar() as progress:
        record = run_ventricles(scan, out, progress=progress)
    truth = {f"volume_ml.{part}": ml for part, ml in phantom.volume_ml.items()} | {"evans_index": phantom.evans_index}
    print_values("Ventricles", [_row(VENTRICLE_QUANTITIES[key], value_at(record, key), truth[key]) for key in truth])
    print_warnings(record["warnings"])


def _row(quantity: Quantity, measured: float | None, true: float) -> tuple[str, str]:
    return quantity.label, f"{quantity.text(measured):9}  (truth {quantity.number(true)})"
