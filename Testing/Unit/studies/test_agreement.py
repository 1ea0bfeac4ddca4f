from dataclasses import asdict

import numpy as np
import pytest

from neuroct.cli import main
from neuroct.errors import InputError
from neuroct.files.tables import read_table, write_table
from neuroct.studies.agreement import Kind, study_agreement
from neuroct.studies.bland_altman import Z, limits_of_agreement
from neuroct.studies.ratings import COLUMNS, Rating, append_ratings, read_ratings

# Peak expiratory flow (l/min) of 17 people, twice on each of two meters. The data, and the figures that the tests
# call published, are from Bland and Altman, Lancet 1986; 327: 307-310.
PEAK_FLOW = {
    ("large", "1"): [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427],
    ("large", "2"): [490, 397, 512, 401, 470, 611, 415, 431, 638, 429, 420, 633, 275, 492, 165, 372, 421],
    ("mini", "1"): [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451],
    ("mini", "2"): [525, 415, 508, 444, 500, 625, 460, 390, 642, 432, 420, 605, 227, 467, 268, 370, 443],
}
HEADINGS = "case,rater,session,measure,value\n"


def ratings_of(columns, measure="flow"):
    return [
        Rating(str(case), rater, session, measure, value)
        for (rater, session), values in columns.items()
        for case, value in enumerate(values, 1)
    ]


def by_title(ratings):
    return {comparison.pairing.title: comparison for comparison in study_agreement(ratings).comparisons.values()}


def first_readings():
    return limits_of_agreement(np.c_[PEAK_FLOW["large", "1"]], np.c_[PEAK_FLOW["mini", "1"]])


def test_first_readings_give_the_published_bias_and_limits():
    agreement = first_readings()
    assert agreement.bias == pytest.approx((-2.1, -22.0, 17.8), abs=0.05)
    assert agreement.sd == agreement.single_sd == pytest.approx(38.8, abs=0.05)
    rounding = (2 - Z) * agreement.sd  # the paper takes 2 SD for 1.96
    assert agreement.lower_limit.value - rounding == pytest.approx(-79.7, abs=0.1)
    assert agreement.upper_limit.value + rounding == pytest.approx(75.5, abs=0.1)


def test_repeated_readings_give_the_published_repeatability_and_corrected_sd():
    found = by_title(ratings_of(PEAK_FLOW))
    assert found["mini"].repeatability * 2 / Z == pytest.approx(56.4, abs=0.1)
    assert found["large"].repeatability * 2 / Z == pytest.approx(43.2, abs=0.15)
    assert found["large vs mini"].agreement.sd == pytest.approx(33.2, abs=0.05)
    assert found["large vs mini"].agreement.single_sd == pytest.approx(37.7, abs=0.05)


@pytest.mark.parametrize("most_readings", [1, 3])
def test_intervals_hold_the_true_limit_in_95_percent_of_small_studies(most_readings):
    rng, limits = np.random.default_rng(0), []
    for _ in range(600):
        sizes = rng.uniform(3, 12, 8)
        first = [size + rng.normal(0, 0.5) + rng.normal(0, 0.6, rng.integers(most_readings) + 1) for size in sizes]
        agreement = limits_of_agreement(first, [size + rng.normal(0, 0.4, most_readings) for size in sizes])
        lower, upper = agreement.lower_limit, agreement.upper_limit
        limits += [(upper.low, upper.high), (-lower.high, -lower.low)]
    low, high = np.transpose(limits)
    true_limit = Z * np.linalg.norm([0.5, 0.6, 0.4])
    assert np.mean((low < true_limit) & (true_limit < high)) == pytest.approx(0.95, abs=0.02)
    if most_readings == 1:  # then they are exact, and miss as often on each side
        assert np.mean(true_limit > high) == pytest.approx(0.025, abs=0.015)


def test_identical_readings_give_limits_of_zero():
    assert limits_of_agreement(np.c_[[1, 2, 3]], np.c_[[1, 2, 3]]).upper_limit == (0, 0, 0)
    assert np.isfinite(limits_of_agreement([[0, 2], [1, 3], [2, 4]], np.c_[[1, 2, 3]]).upper_limit).all()


def test_columns_come_in_the_papers_order_with_the_rater_minus_the_automatic_value():
    study = study_agreement(ratings_of({("automatic", "1"): np.add(PEAK_FLOW["mini", "1"], 500), **PEAK_FLOW}))
    titles = ["large", "mini", "large vs mini", "large vs automatic", "mini vs automatic"]
    assert [pairing.title for pairing in study.pairings] == titles
    assert study.pairings[-1].kind is Kind.AGAINST_AUTOMATIC
    assert study.comparisons["flow", study.pairings[-1]].agreement.bias.value == pytest.approx(-500, abs=5)
    assert not study.warnings


def test_sessions_are_ordered_by_their_numbers_not_by_their_rows():
    found = by_title(ratings_of({("a", "day 10"): [5, 6, 7], ("a", "day 9"): [4, 5, 6]}))
    assert found["a"].agreement.bias.value == -1


def test_what_cannot_be_compared_is_named():
    ratings = ratings_of({("a", "1"): [4, 5, 6, 7, 8], ("b", "1"): [4, 5, 7, None], ("c", "1"): [4]})
    warnings = " ".join(study_agreement([*ratings, Rating("1", "a", "1", "flwo", 3)]).warnings)
    for expected in ("no value were left out: 1", "second reading: 4, 5.", "a vs c: only 1", "flwo has nothing"):
        assert expected in warnings
    with pytest.raises(InputError, match="nothing to compare"):
        study_agreement(ratings[:5])


def test_a_name_is_the_same_however_its_accents_and_spaces_were_typed(tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text(HEADINGS + "a,Zoë K,1,neck,4\nb,Zoe\u0308\xa0K,1,neck,5\n", encoding="utf-8")
    assert {rating.rater for rating in read_ratings(path)} == {"Zoë K"}


def test_letter_case_and_repeated_rows_make_no_new_rating(tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text(HEADINGS + "a1,Kim,1,Neck (mm),4\nA1,KIM,1.0,neck_mm,4\nA1,Automatic,,NECK MM,#N/A\n")
    assert read_ratings(path) == [
        Rating("a1", "Kim", "1", "Neck (mm)", 4),
        Rating("a1", "automatic", "1", "Neck (mm)", None),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,Kim,1,neck,4\na,Kim,1,neck,5", "line 3 gives a second value"),
        ("a,Kim,1,neck,4\n,Kim,2,neck,5", "line 3 has no case"),
    ],
)
def test_contradictory_or_nameless_rows_are_refused(tmp_path, rows, message):
    (tmp_path / "ratings.csv").write_text(HEADINGS + rows)
    with pytest.raises(InputError, match=message):
        read_ratings(tmp_path / "ratings.csv")


def test_pinned_values_are_appended_once_and_never_replaced(tmp_path):
    path = tmp_path / "ratings.csv"

    def append(rater, session, neck_mm):
        append_ratings(
            path, case="=1+1", rater=rater, session=session, pinned={"neck_mm": neck_mm}, automatic={"neck_mm": 4.0}
        )

    append("Kim", "1", 4.2)
    append("Kim", "2", 4.4)
    before = path.read_bytes()
    for rater, session, message in [
        ("kim", "2", "already has"),
        ("Automatic", "3", "another name"),
        (" ", "3", "needs"),
    ]:
        with pytest.raises(InputError, match=message):
            append(rater, session, 9.0)
    assert path.read_bytes() == before
    assert [(rating.case, rating.rater, rating.value) for rating in read_ratings(path)] == [
        ("=1+1", "Kim", 4.2),
        ("=1+1", "automatic", 4.0),
        ("=1+1", "Kim", 4.4),
    ]


def test_the_command_prints_the_papers_table_and_writes_limits_and_plots(tmp_path, capsys):
    names = {"large": "<b>", "mini": "=1+1"}
    ratings = ratings_of({(names[rater], session): values for (rater, session), values in PEAK_FLOW.items()})
    write_table(tmp_path / "flow.csv", COLUMNS, map(asdict, ratings))
    with pytest.raises(SystemExit, match="0"):
        main(["agreement", str(tmp_path / "flow.csv")])
    assert "flow  4.9 ± 21.7  -2.9 ± 28.9  -6.0 ± 33.2" in capsys.readouterr().out
    row = read_table(tmp_path / "flow-agreement/agreement.csv", ["measure"]).rows[-1]
    assert (row.text("second"), row.number("single_reading_sd")) == ("=1+1", pytest.approx(37.7, abs=0.05))
    page = (tmp_path / "flow-agreement/report.html").read_text(encoding="utf-8")
    assert page.count("data:image/svg+xml") == 3
    assert "&lt;b&gt; vs =1+1" in page
