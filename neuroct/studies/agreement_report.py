"""An agreement study as a table like the paper's Table 1, a CSV file and a page with plots."""

from pathlib import Path

from neuroct.files.table_cells import Cell
from neuroct.files.tables import plain_name
from neuroct.quantity import SAC_QUANTITIES, VENTRICLE_QUANTITIES, Quantity
from neuroct.report.page import render_page
from neuroct.report.plots import figure_uri
from neuroct.studies.agreement import AgreementStudy, Comparison
from neuroct.studies.bland_altman_plot import bland_altman_figure
from neuroct.studies.output import write_study

# A user's table holds numbers as they are shown, so a share that is stored from 0 to 1 cannot go by its Quantity.
KNOWN = {plain_name(key): one for key, one in (SAC_QUANTITIES | VENTRICLE_QUANTITIES).items() if one.unit != "%"}


def summary_table(study: AgreementStudy) -> list[list[str]]:
    """Headings, then a row for each measure with the mean ± SD of the differences."""
    table = [["", *(pairing.title for pairing in study.pairings)]]
    for measure in study.measures:
        quantity, cells = _quantity(study, measure), []
        for pairing in study.pairings:
            found = study.comparisons.get((measure, pairing))
            numbers = (found.agreement.bias.value, found.agreement.sd) if found else ()
            cells.append(" ± ".join(map(quantity.number, numbers)))
        table.append([f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label, *cells])
    return table


def write_agreement(out: Path, study: AgreementStudy) -> None:
    sections = []
    for measure in study.measures:
        quantity = _quantity(study, measure)
        comparisons = [comparison for comparison in study.comparisons.values() if comparison.measure == measure]
        figures = (bland_altman_figure(one.agreement, quantity.unit, quantity.decimals) for one in comparisons)
        sections.append((quantity, comparisons, list(map(figure_uri, figures))))
    html = render_page("agreement.html", study=study, summary=summary_table(study), sections=sections)
    write_study(out, "agreement", rows=list(map(_row, study.comparisons.values())), warnings=study.warnings, html=html)


def _quantity(study: AgreementStudy, measure: str) -> Quantity:
    """Differences take one decimal more than values do. A measure of the user's own gets what its size needs."""
    if known := KNOWN.get(plain_name(measure)):
        return known._replace(decimals=known.decimals + 1)
    largest_sd = max(one.agreement.sd for one in study.comparisons.values() if one.measure == measure)
    return Quantity(measure, "", 1 if largest_sd >= 10 else 2 if largest_sd >= 0.1 else 4)


def _row(comparison: Comparison) -> dict[str, Cell]:
    pairing, agreement = comparison.pairing, comparison.agreement
    row: dict[str, Cell] = {
        "measure": comparison.measure,
        "comparison": pairing.kind,
        "first": pairing.first,
        "second": pairing.second,
        "cases": len(comparison.cases),
        "sd": agreement.sd,
        "single_reading_sd": agreement.single_sd,
    }
    for name in ("bias", "lower_limit", "upper_limit"):
        row[name], row[f"{name}_low"], row[f"{name}_high"] = getattr(agreement, name)
    return row | {"repeatability_coefficient": comparison.repeatability}
