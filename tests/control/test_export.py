import csv
import io
from collections import Counter
from decimal import Decimal, localcontext

import pytest
from sqlalchemy import insert, update

from golem.assembly.runner import Runner
from golem.control.export import movements
from golem.control.export.koinly import csv_of
from golem.control.export.movements import Meaning, Unexportable, movements_of
from golem.control.export.spreadsheets import as_text
from golem.control.export.statement import statement
from golem.control.home import open_database
from golem.core.payloads import Step
from golem.core.trading.ledger import CAPITAL, FEES, MARKET, MODEL, MODEL_BILL, OWNER_CARD, Entry, lines_of, move
from golem.core.trading.orders import Fill, Side
from golem.store import records, tables
from golem.store.codec import encode
from tests import counselled
from tests.models import ModelServer
from tests.servers import Served
from tests.stored import Live, Stored, golem_command, plan_of, settings_for

HEADER = (
    "Date,Sent Amount,Sent Currency,Received Amount,Received Currency,Fee Amount,Fee Currency,"
    "Net Worth Amount,Net Worth Currency,Label,Description,TxHash\n"
)
NEW_YEAR_S = 1_704_067_200  # 2024
ETH = 10**18
FOUNDED_AT = 1_780_000_000.5  # in 2026


def rows_in(text):
    assert text.startswith(HEADER)
    return list(csv.DictReader(io.StringIO(text)))


def totals(rows):
    """As a tax tool adds them up."""
    held = Counter()
    with localcontext(prec=60):
        for row in rows:
            for column, sign in (("Received", 1), ("Sent", -1), ("Fee", -1)):
                held[row[f"{column} Currency"]] += sign * Decimal(row[f"{column} Amount"] or 0)
        return {asset: amount * (ETH, 10**6)[asset.startswith("USD")] for asset, amount in held.items() if amount}


def post(database, entry):
    with database.write() as connection:
        connection.execute(insert(tables.ledger), records.ledger_rows("alice", "alice-g0", entry))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Lives through a New Year and more than one generation."""
    settings = settings_for(tmp_path_factory.mktemp("export"))
    database = open_database(settings)
    stored = Stored(database, plan_of(**{"from": "2023-12-31", "to": "2024-01-02"})).finish()
    yield settings, stored
    database.close()


@pytest.fixture
def sqlite(tmp_path):
    database = open_database(settings_for(tmp_path))
    yield database
    database.close()


def test_the_rows_add_up_to_what_the_venue_holds_with_a_position_open(database):
    stored = Stored(database, plan_of()).hold()
    stored.post("withdraw", "12.345678")
    stored.run_until(lambda s: s.state.estate.performance.buys == 3 and not s.book.pending_ids)
    rows = rows_in(statement(database, "alice", 2023, paper=True).csv)
    assert totals(rows) == stored.wallet and len(stored.wallet) == 2
    assert [row["Sent Amount"] for row in rows if "Withdrawal" in row["Description"]] == ["12.345678"]


def test_the_years_of_all_generations_hold_each_fill_once_and_no_metered_credit(home):
    _, stored = home
    old, new = (rows_in(statement(stored.database, "alice", year, paper=True).csv) for year in (2023, 2024))
    result = stored.result
    assert len(result.generations) > 1 and result.credit_spent > 0
    assert len(old + new) == result.buys + result.sells + 1
    assert totals(old + new) == stored.wallet
    assert [{row["Date"][:4] for row in rows} for rows in (old, new)] == [{"2023"}, {"2024"}]
    assert all(row["Description"].startswith("PAPER (not real money) alice-g") for row in old + new)


def test_a_golems_id_gives_only_its_own_rows(home):
    _, stored = home
    rows = rows_in(statement(stored.database, "alice-g1", 2024, paper=True).csv)
    assert rows and all("alice-g1: " in row["Description"] for row in rows)


def test_a_year_ends_at_midnight_utc(sqlite):
    Stored(sqlite, plan_of())
    for seq, time_s in enumerate((NEW_YEAR_S - 1, NEW_YEAR_S), start=1):
        post(sqlite, Entry(seq, time_s, "deposit", move(seq, "USDC", "owner", CAPITAL)))
    old, new = (statement(sqlite, "alice", year, paper=True).csv.removeprefix(HEADER) for year in (2023, 2024))
    assert old == "2023-12-31 23:59:59 UTC,,,0.000001,USDC,,,0.000001,USD,,PAPER (not real money) alice-g0: Deposit,\n"
    assert new.startswith("2024-01-01 00:00:00 UTC,,,0.000002,")


def test_the_command_says_why_a_file_is_empty(home, capsys, tmp_path):
    settings, _ = home
    code, said = golem_command(capsys, settings, "export", "alice", "--year", 2023, "--out", tmp_path / "tax.csv")
    assert (code, (tmp_path / "tax.csv").read_text()) == (0, HEADER)
    assert "0 rows" in said and "paper trading" in said and "Add --paper" in said
    assert "moved in 2023, 2024." in golem_command(capsys, settings, "export", "alice", "--year", 2019, "--paper")[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("alicia", "--year", 2023), "Did you mean alice?"),
        (("alice", "--year", 23), "four digits"),
        (("alice", "--year", 2023, "--out", "."), "Cannot write ."),
    ],
)
def test_bad_input_is_refused_with_its_cause(home, capsys, words, cause):
    code, said = golem_command(capsys, home[0], "export", *words)
    assert code == 2 and cause in said


def test_the_route_serves_a_reader_the_commands_file(home, capsys):
    settings, stored = home
    printed = golem_command(capsys, settings, "export", "alice", "--year", 2024, "--paper")[1]
    with Served(settings, stored.database) as served:
        reply = served.reader.get("/api/v1/export?year=2024&paper=true")
        assert printed == f"{reply.text}{reply.headers['x-golem-note']}\n"
        assert reply.headers["content-type"].startswith("text/csv")
        assert reply.headers["content-disposition"] == 'attachment; filename="alice-2024-paper.csv"'
        assert "Add paper=true" in served.reader.get("/api/v1/export?year=2024").headers["x-golem-note"]
        assert served.anyone.get("/api/v1/export?year=2024&paper=true").status_code == 401
        assert served.reader.get("/api/v1/export?year=99999").status_code == 422


def test_an_unknown_kind_of_entry_stops_the_export(tmp_path, sqlite, capsys):
    Stored(sqlite, plan_of())
    post(sqlite, Entry(1, NEW_YEAR_S, "airdrop", move(ETH, "ETH", MARKET, CAPITAL)))
    settings, out = settings_for(tmp_path), tmp_path / "tax.csv"
    out.write_text("last time's")
    code, said = golem_command(capsys, settings, "export", "alice", "--year", 2024, "--out", out)
    assert (code, out.read_text()) == (1, "last time's") and "'airdrop'" in said
    with Served(settings, sqlite) as served:
        assert served.reader.get("/api/v1/export?year=2024").status_code == 409


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        ("costs", move(1, "USDC", CAPITAL, "compute")),
        ("buy", move(1, "USDC", CAPITAL, MARKET) + move(1, "ETH", CAPITAL, MARKET)),
        ("buy", move(1, "USDC", FEES, CAPITAL)),
    ],
)
def test_an_entry_that_no_row_can_hold_is_an_error(kind, lines):
    with pytest.raises(Unexportable):
        movements_of(Entry(1, 0, kind, lines))


def test_fees_in_coin_gas_and_income_fit_the_rows(monkeypatch):
    monkeypatch.setitem(movements.MEANINGS, "interest", Meaning("Interest", "lending interest"))
    fill = Fill(NEW_YEAR_S, 2_000 * ETH, ETH // 2 + 1, 1_000_000_001, fee_micros=3_000_000, fee_units=ETH // 1_000)
    entries = [
        Entry(1, NEW_YEAR_S, "buy", lines_of(Side.BUY, "ETH", fill), fill=fill),
        Entry(2, NEW_YEAR_S, "sell", move(ETH // 10_000, "ETH", CAPITAL, FEES)),
        Entry(3, NEW_YEAR_S, "interest", move(250_000, "USDC", MARKET, CAPITAL)),
    ]
    lines = csv_of(movement for entry in entries for movement in movements_of(entry)).splitlines()[1:]
    assert [line.removeprefix("2024-01-01 00:00:00 UTC,") for line in lines] == [
        "1000.000001,USDC,0.500000000000000001,ETH,3,USDC,1000.000001,USD,,Buy,",
        '0.001,ETH,,,,,2,USD,cost,"Buy, fee",',
        '0.0001,ETH,,,,,,,cost,"Sell, fee",',
        ",,0.25,USDC,,,0.25,USD,lending interest,Interest,",
    ]


def test_what_a_model_billed_is_a_real_cost_in_the_year_that_the_replay_ran(sqlite):
    with ModelServer(counselled.sensible, counselled.CHEAP) as model:
        stored = Stored(sqlite, plan_of(llm=True, credit=20))
        with sqlite.write() as connection:
            connection.execute(update(tables.lineages), {"founded_at": FOUNDED_AT})
        runner, step = Runner(sqlite, model=model.config()), Step.READ_INBOX
        while len(model.requests) < 2:
            step = runner.run(stored.lineage.newest_id, step, stop=lambda: True).next_step
    [total] = rows_in(statement(sqlite, "alice", 2026, paper=False).csv)
    assert (totals([total]), total["Label"]) == ({"USD": -model.bill_micros}, "cost")
    assert "USD" not in totals(rows_in(statement(sqlite, "alice", 2023, paper=True).csv))


def test_a_live_golems_bills_are_listed_even_on_paper_with_one_row_for_those_of_an_old_ledger(sqlite):
    state = Live(sqlite).state
    state.meter.real = 1_500_000
    with sqlite.write() as connection:
        connection.execute(update(tables.golems), {"state": encode(state)})
    post(sqlite, Entry(1, NEW_YEAR_S, MODEL_BILL, move(1_050, "USDC", OWNER_CARD, MODEL)))
    old, new = (statement(sqlite, "alice", year, paper=False).csv for year in (2023, 2024))
    assert new == f"{HEADER}2024-01-01 00:00:00 UTC,0.00105,USD,,,,,0.00105,USD,cost,alice-g0: Language model,\n"
    assert totals(rows_in(old)) == {"USD": -1_498_950}


def test_a_strategys_reason_stays_text(sqlite, tmp_path):
    source = tmp_path / "sly.py"
    source.write_text(
        "from golem.strategies import Buy, Strategy\n"
        "class Sly(Strategy):\n"
        "    def on_candle(self, view):\n"
        "        return Buy(usd=50, reason='=cmd();=cmd()\",<script>')\n"
    )
    Stored(sqlite, plan_of(source)).run_until(lambda stored: stored.book.open_positions)
    text = statement(sqlite, "alice", 2023, paper=True).csv
    assert rows_in(text)[1]["Description"].endswith(": =cmd();'=cmd()\",<script>")
    for delimiter in ",;":
        assert not any(
            cell.startswith("=") for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row
        )


@pytest.mark.parametrize("cell", ["=cmd()", " +1", "\t-1", "@SUM(A1)", "\r=1"])
def test_a_cell_never_starts_like_a_formula(cell):
    assert as_text(cell).startswith("'") and as_text(cell).replace("'", "") == cell
