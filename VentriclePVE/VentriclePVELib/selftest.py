"""What a clinician does with the panel, with the values that it must show."""

from neuroct.panel.driver import Driver, cell
from neuroct.phantoms.head import head_phantom


def apply_needs_no_click(driver: Driver) -> None:
    driver.load_sample("HeadCTPhantom")
    driver.click(driver.ui.applyButton)
    shown_ml = float(cell(driver.panel.table, "All ventricles").split()[0])
    assert abs(shown_ml / head_phantom().volume_ml["total"] - 1) < 0.1


SCENARIOS = (apply_needs_no_click,)
