import pytest

from golem.lab.bench.startup import measure_startup


@pytest.mark.slow
def test_help_and_status_are_each_held_to_their_own_multiple_of_importing_typer():
    rows = measure_startup(lambda _: None, turns=1, age_ticks=100)
    assert [(row.work, row.baseline, row.target) for row in rows] == [
        ("golem --help", 'python -c "import typer"', "0.50 or more"),
        ("golem status", 'python -c "import typer"', "0.17 or more"),
    ]
    assert rows[0].baseline_figure == rows[1].baseline_figure
