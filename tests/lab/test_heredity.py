import json

from golem.lab.calibration import Case
from golem.lab.heredity import Descent, row_of
from tests.stored import golem_command, settings_for


def test_a_genome_halves_the_wait_for_a_lasting_edge_and_a_reversed_rule_stays_in_shadow(capsys, tmp_path):
    words = ("--market", "lull", "--first", 13, "--seeds", 1, "--days", 15, "--processes", 1, "--json")
    _, said = golem_command(capsys, settings_for(tmp_path), "calibrate", "--inheritance", *words)
    row = json.JSONDecoder().raw_decode(said)[0][-1]
    assert row["heir_ticks"] <= row["founder_ticks"] / 2
    assert (row["founders_found"], row["stayed_in_shadow"]) == (1, 1)


def test_a_life_that_found_nothing_counts_as_endless_and_a_promotion_after_reversal_as_a_failure():
    lives = [(100, 10, "refuted"), (200, None, "promoted"), (None, None, None)]
    row = row_of("night", [Descent(Case("night", 0), *life) for life in lives])
    assert (row.founder_ticks, row.heir_ticks, row.ratio, row.stayed_in_shadow) == (200, None, None, 1)
