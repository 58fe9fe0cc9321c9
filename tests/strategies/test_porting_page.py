import re
from pathlib import Path

import pytest

from golem.assembly.planning import make_plan
from golem.lab.backtest import backtest

ROOT = Path(__file__).parents[2]


def code_on(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return [block for block in blocks if "golem.strategies" in block]


def result_of(folder, code, until):
    (path := folder / "pasted.py").write_text(code)
    result = backtest(make_plan({"strategy": path, "to": until, "seed": 7})).result
    assert result.strategy_fault is None
    return result


def test_the_page_shows_the_example_files_as_they_are():
    framed, plain = code_on("porting.md")
    assert (ROOT / "examples/dip_frames.py").read_text().endswith(framed)
    assert (ROOT / "examples/dip.py").read_text().endswith(plain)


def test_both_ports_on_the_page_make_the_same_trades(tmp_path):
    framed, plain = (result_of(tmp_path, code, "2024-01-15") for code in code_on("porting.md"))
    assert plain.trades >= 2
    assert framed.digest == plain.digest


@pytest.mark.parametrize("code", code_on("indicators.md"), ids=["indicators", "frames"])
def test_the_examples_on_the_indicators_page_trade(tmp_path, code):
    assert result_of(tmp_path, code, "2024-01-15").buys
