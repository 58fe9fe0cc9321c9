import pytest

from golem.assembly.manifest import overlay, read_manifest, validate
from golem.core.errors import BadInput


@pytest.fixture
def read(tmp_path):
    def from_text(content):
        (tmp_path / "golem.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_manifest(tmp_path / "golem.toml")

    return from_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_is_read_with_paths_from_its_own_folder(read, tmp_path, encoding):
    text = 'data = "eth.csv"\r\nfrom = 2023-01-01\r\nto = "2023-01-02T00:00:00Z"\r\n[template_params]\r\nfast = 5\r\n'
    manifest = validate(read(text.encode(encoding)))
    assert (manifest.data, manifest.template_params) == (tmp_path / "eth.csv", {"fast": 5})
    assert (manifest.start, manifest.end) == (1_672_531_200, 1_672_617_600)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("capitol = 5", "no field named capitol. Did you mean capital?"),
        ("capital = -5", "capital is '-5', but it should be greater than 0"),
        ("capital = nan", "capital is 'nan'"),
        ("capital = true", "capital is 'True'"),
        ('fee_bps = "low"', "fee_bps is 'low'"),
        ('name = "../up"', "name is '../up', but use up to 48 letters"),
        ('name = "alice-g1"', "generation's id"),
        ('from = "last week"', "from is 'last week', but write a date"),
        ("to = 1960-01-01", "to is '1960-01-01', but it must be between"),
        ("auto_respawn = -1", "auto_respawn is '-1'"),
        ("schema_version = 2", "schema_version is '2'"),
        ("[limits]\nmax_trade_usd = [1]", "limits.max_trade_usd is"),
        ('strategy_md = "get rich"', "strategy_md is not offered"),
        ('data = "a.csv"\nmarket = "synthetic"', "either data or market"),
        ('strategy = "a.py"\ntemplate_id = "eth-dca"', "either template_id or strategy"),
        ("capital = 5\ncredit = ", "not valid TOML"),
        (b"name = '\xe9'", "not UTF-8"),
        pytest.param("#" * 70_000, "limit of 64 KiB", id="too large"),
        pytest.param("a = " + "[" * 5_000, "nested too deeply", id="too deep"),
    ],
)
def test_an_error_names_the_file_and_the_field(read, text, message):
    with pytest.raises(BadInput, match=r"^golem\.toml") as refusal:
        read(text)
    assert message in str(refusal.value)


def test_every_wrong_field_is_listed_and_an_unknown_ones_value_is_not_repeated(read):
    with pytest.raises(BadInput) as refusal:
        read('api_key = "hunter2"\nseed = -1\ncredit = 0')
    assert len(str(refusal.value).splitlines()) == 3
    assert "hunter2" not in str(refusal.value)


def test_a_missing_manifest_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"Cannot read .*absent\.toml"):
        read_manifest(tmp_path / "absent.toml")


def test_a_stronger_source_wins_and_displaces_the_alternative():
    weaker = {"data": "a.csv", "template_id": "eth-dca", "capital": 5, "seed": 1}
    stronger = {"market": "synthetic", "capital": 9}
    assert overlay(weaker, stronger) == {"market": "synthetic", "template_id": "eth-dca", "capital": 9, "seed": 1}
