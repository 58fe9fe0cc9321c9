import random
import sys

import pytest

from golem.assembly.planning import make_plan
from golem.core.errors import BadInput
from golem.core.trading.declarations import Parameter
from tests.trading_fakes import alerts, replay, steps, write_strategy

IDLE = "\n    def on_candle(self, view): pass\n"


def saying(expression, imports):
    return f"{imports}\nclass Mine(Strategy):\n    def on_candle(self, view): return Alert(str({expression}))\n"


def said(world):
    return alerts(steps(world, 1), "strategy")


def choice(folder, source, *settings):
    return make_plan({"strategy": write_strategy(folder, source), "to": "2024-01-02"}, settings).charter.strategy


def test_parameters_are_typed_by_their_defaults_and_inherited(tmp_path):
    source = f"""
class Base(Strategy):
    size = param(2, low=1, high=9, tunable=True)
    fixed = param(1)
class Mine(Base):
    fixed = 3
    share = param(0.5)
    label = param("a")
    eager = param(False)
    hold_ticks = 12
    LEVELS = [1, 2]{IDLE}"""
    chosen = choice(tmp_path, source, "size=4", "share=1", "label=7", "eager=Yes")
    assert repr(chosen.values) == "{'size': 4, 'share': 1.0, 'label': '7', 'eager': True}"
    assert (chosen.parameters["size"], chosen.hold_ticks) == (Parameter(2, 1, 9, tunable=True), 12)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "seen = []",
            "mine.py, line 2: seen is undeclared, and a restart would lose what it holds. Write seen = state",
        ),
        ("mean = SMA(3)", "Write mean = indicator(...)"),
        ("def __init__(self): pass", "has no __init__"),
        ("size = param([1])", "mine.py, line 3: a parameter is a number"),
        ("size = param(0, low=1)", "size must be at least 1"),
        ("seen = state(object())", "seen cannot be saved"),
        ("def exits(self): pass", "mark it @property"),
        ("timeframe = 'hourly'", "'hourly' is not a timeframe"),
        ("informative = ('90m',)", "90m candles cannot be made from 1h ones"),
        ("warmup = 20_001", "more than 20,000 candles"),
        ("size = 1 +", "mine.py, line 3: invalid syntax"),
        ("import not_installed_anywhere", "mine.py, line 3: No module named"),
        ("raise SystemExit", "mine.py, line 3: SystemExit"),
        (f"pass{IDLE}class Second(Strategy):", "it has 2"),
    ],
)
def test_a_wrong_declaration_is_refused_before_anything_is_founded(tmp_path, body, message):
    with pytest.raises(BadInput) as refusal:
        choice(tmp_path, f"class Mine(Strategy):\n    {body}{IDLE}")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), (b"x = 1", "it has 0"), (b"x = '\xe9'", "not UTF-8"), (b"#" * (2**20 + 1), "1 MiB")],
    ids=["absent", "no strategy", "not text", "too large"],
)
def test_a_file_that_is_no_strategy_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "mine.py").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        make_plan({"strategy": tmp_path / "mine.py"})


@pytest.mark.parametrize(
    ("imports", "expression"),
    [
        ("import sizes", "sizes.SIZE"),
        ("from sizes import SIZE", "SIZE"),
        ("from . import sizes", "sizes.SIZE"),
        ("import kit.deep", "kit.deep.SIZE"),
        ("from kit import deep", "deep.SIZE"),
        ("from loose.part import SIZE", "SIZE"),
    ],
)
def test_a_strategy_imports_files_beside_it(tmp_path, imports, expression):
    files = {
        "sizes.py": "import math\nSIZE = math.isqrt(49)",
        "kit/__init__.py": "",
        "kit/deep.py": "from .inner import SIZE",
        "kit/inner.py": "from sizes import SIZE",
        "loose/part.py": "from sizes import SIZE",
        "private.py": "KEY = 1",
    }
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source)
    world = replay(tmp_path, [1, 1], saying(expression, imports))
    assert said(world) == ["7"]
    assert "private.py" not in world.charter.strategy.sources


def test_files_beside_a_strategy_shadow_nothing_for_anyone_else(tmp_path):
    for name in ("worker", "random", "golem"):
        (tmp_path / f"{name}.py").write_text(f"OWNERS = {name!r}")
    path = list(sys.path)
    world = replay(tmp_path, [1, 1], saying("(worker.OWNERS, random.OWNERS)", "import worker, random"))
    assert said(world) == ["('worker', 'random')"]
    assert (sys.modules["random"], sys.path) == (random, path)
    assert not hasattr(sys.modules.get("worker"), "OWNERS")


def test_the_stored_copy_runs_whatever_happens_to_the_files(tmp_path):
    (tmp_path / "late.py").write_text("WORD = 'stored'")
    source = (
        "class Mine(Strategy):\n    def on_candle(self, view):\n        import late\n        return Alert(late.WORD)"
    )
    world = replay(tmp_path, [1, 1], source)
    (tmp_path / "late.py").write_text("WORD = 'edited'")
    (tmp_path / "mine.py").unlink()
    assert said(world) == ["stored"]

    edited = replay(tmp_path, [1, 1], source)
    assert said(edited) == ["edited"]
    assert edited.charter.strategy.sha256 != world.charter.strategy.sha256
