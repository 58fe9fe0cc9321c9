from statistics import median

from hypothesis import given
from hypothesis import strategies as st

from golem.core.mind.tape import WIDTH
from golem.core.windows import RankedWindow, Window, Windows

series = st.lists(st.integers(0, 9).map(float), max_size=20)


@given(series, series.filter(bool), st.integers(1, 8))
def test_a_restored_window_ranks_only_its_newest_points_and_saves_only_the_new_ones(old, new, capacity):
    window = RankedWindow(capacity)
    window.restore(old, len(old))
    for point in new:
        window.add(point)
    kept = (old + new)[-capacity:]
    assert (list(window.points), window.count) == (kept, len(old + new))
    assert window.median() == median(kept)
    assert window.rank(5) == (sum(point < 5 for point in kept) + kept.count(5) / 2) / len(kept)
    assert window.unsaved() == new[-capacity:]


def test_an_empty_window_has_no_median_and_nothing_to_save():
    assert (RankedWindow(3).median(), Window(3).unsaved()) == (None, [])


def test_a_successor_gets_its_own_unsaved_copy_of_everything_but_fitness():
    windows, row = Windows.empty(60), [1.0] * WIDTH  # the tape holds whole rows
    for _, window in windows.named():
        window.restore(row, WIDTH)
    heir = windows.bequeathed(60)
    windows.moves.add(2.0)
    assert {name for name, window in heir.named() if list(window.unsaved()) != row} == {"fitness"}
    assert (heir.moves.median(), heir.fitness.count) == (1.0, 0)
