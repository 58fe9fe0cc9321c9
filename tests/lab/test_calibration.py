"""The mind on markets whose truth is known. The full study is `golem calibrate`: see docs/mind.md."""

import json

from golem.lab.calibration import Case, Finding, live_out, row_of
from tests.stored import golem_command, settings_for


def test_a_strong_edge_is_found_by_a_fitting_rule_that_then_beats_learning_off():
    found = live_out(Case("night", seed=2, days=18, strength=2))
    assert "the hour (UTC) is below" in found.rule
    assert found.fits
    assert found.lead_pct > 0
    assert found.edge_sigmas > 0.4


def test_a_life_counts_as_found_only_if_its_rule_both_fits_and_wins():
    case = Case("night", 0)
    row = row_of(
        "night",
        [
            Finding(case, 0, 0.3, "a", 10, fits=True, lead_pct=5),
            Finding(case, 1, 0.3, "b", 20, fits=True, lead_pct=-1),
            Finding(case, 2, 0.3, "c", 30, fits=False, lead_pct=9),
            Finding(case, 0, 0.3),
        ],
    )
    assert (row.lives, row.promoted, row.found, row.median_day, row.promoted_forecasts) == (4, 3, 1, 20, 2)


def test_the_command_counts_lives_on_a_walk_and_names_an_unknown_market(capsys, tmp_path):
    settings = settings_for(tmp_path)
    code, said = golem_command(capsys, settings, "calibrate", "--market", "walk", "--seeds", "2", "--days", "1")
    assert (code, said.splitlines()[1].split()) == (0, ["walk", "none", "2", "0"])
    code, said = golem_command(capsys, settings, "calibrate", "--market", "moon")
    assert code == 2
    assert "'moon' is not one of walk" in said


def test_the_ageing_benchmark_compares_two_ages_of_one_golem(capsys, tmp_path):
    code, said = golem_command(capsys, settings_for(tmp_path), "bench", "--age", "1000", "--json")
    rows, _ = json.JSONDecoder().raw_decode(said)
    assert code == 0
    assert [(row["work"], row["baseline"]) for row in rows] == [
        ("ticks after 1,000 ticks", "after 100"),
        ("memory after 1,000 ticks", "after 100"),
    ]
