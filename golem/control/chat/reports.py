"""A Golem's state in a few lines. They are written from its projected snapshot, so a hidden field cannot be told."""

from typing import Any, Final

from golem.control import inspection
from golem.control.privacy import privacy_of
from golem.control.stack.vigil import silence_s
from golem.core.calendar import HOUR_S, duration_text
from golem.core.death.record import IN_WORDS
from golem.core.money import dollars, figure
from golem.core.snapshot.outline import Mode
from golem.core.visibility import Visibility, project
from golem.store import lineages
from golem.store.database import Database

MOST_LISTED: Final = 12
NONE_YET: Final = "There is no Golem yet. golem create starts one."
_MONEY: Final = {Mode.LIVE: "REAL MONEY", Mode.TESTNET: "play money", Mode.DEVNET: "play money"}
_Shown = dict[str, Any]


def status(database: Database, name: str, viewer: Visibility) -> str:
    """With no name, of every living lineage; or of the last to be founded, if all have ended."""
    names = [name] if name else _current(database)
    if len(names) == 1:
        return "\n".join(_lines(_shown(database, names[0], viewer)))
    return _listed([_brief(_shown(database, each, viewer)) for each in names[:MOST_LISTED]], len(names))


def portfolio(database: Database, name: str) -> str:
    names = [name] if name else _current(database)
    return _listed([_holdings(_shown(database, each, Visibility.OWNER)) for each in names[:MOST_LISTED]], len(names))


def summary(database: Database, name: str) -> str:
    try:
        return "\n".join(["The daily summary.", *_lines(_shown(database, name, Visibility.OWNER))[1:]])
    except ValueError:  # left to rise, it would hold back the urgent alerts too
        return "There is no daily summary: a stored record cannot be read. golem status says which."


def _current(database: Database) -> list[str]:
    with database.read() as connection:
        every = lineages.every(connection)
    return [each.name for each in every if not each.ended] or [each.name for each in every[-1:]]


def _listed(parts: list[str], total: int) -> str:
    more = [f"And {total - len(parts)} more. Add a name to see one."] if total > len(parts) else []
    return "\n".join([*parts, *more]) or NONE_YET


def _shown(database: Database, name: str, viewer: Visibility) -> _Shown:
    found = inspection.status(database, name)
    with database.read() as connection:
        shown = project(found.snapshot, viewer, privacy_of(connection, found.lineage.name))
    return shown | {"silent_s": silence_s(found) if viewer >= Visibility.OWNER else None}


def _heading(shown: _Shown) -> str:
    stage, cause = "dying" if shown["lifecycle"] == "terminal" else shown["lifecycle"], shown["death"].get("cause")
    return f"{_name(shown)} is {stage}{f': {IN_WORDS[cause]}' if cause else ''}."


def _name(shown: _Shown) -> str:
    who = shown["identity"]
    money = _MONEY.get(who["mode"])
    return f"{who['golem_id']} ({money} on {who['chains'][0]})" if money else str(who["golem_id"])


def _brief(shown: _Shown) -> str:
    return " ".join([_heading(shown), *_capital(shown.get("performance", {})), *_silence(shown)])


def _lines(shown: _Shown) -> list[str]:
    money, vitality = shown.get("performance", {}), shown["vitality"]
    lines = [_heading(shown), *_silence(shown), *_capital(money)]
    if "pnl_24h" in money:
        trades = f" Trades closed: {money['trade_count_24h']}." if "trade_count_24h" in money else ""
        lines.append(f"Profit in the last 24 hours: {dollars(money['pnl_24h'])}.{trades}")
    if not shown["death"].get("cause"):
        lines.append(f"Vitality {vitality['composite']:.2f} ({vitality['phase']}), at tick {shown['tick']:,}.")
        if (hours := vitality.get("projected_life_hours")) is not None:
            credit = shown.get("economic", {}).get("balance_usdc")
            amount = "" if credit is None else f" of {dollars(credit)}"
            lines.append(f"Its credit{amount} will last about {duration_text(hours * HOUR_S)}.")
    if gas := shown.get("economic", {}).get("gas"):
        left = "" if gas["tank_eth"] is None else f", and {figure(gas['tank_eth'])} ETH is left for it"
        lines.append(f"Gas has cost {dollars(gas['spent_usdc'])}{left}.")
    return [*lines, *money.get("warnings", [])]


def _capital(money: _Shown) -> list[str]:
    if not {"nav_usdc", "return_pct", "buy_and_hold_pct"} <= money.keys():
        return []
    returns = f"{money['return_pct']:+.2f}%; buy and hold {money['buy_and_hold_pct']:+.2f}%"
    return [f"Capital {dollars(money['nav_usdc'])} ({returns})."]


def _silence(shown: _Shown) -> list[str]:
    return [f"It has done nothing for {duration_text(shown['silent_s'])}."] if shown["silent_s"] else []


def _holdings(shown: _Shown) -> str:
    money = shown["performance"]
    lines = [f"{_name(shown)}: {dollars(money['nav_usdc'])}, with {dollars(money['cash_usdc'])} in cash."]
    for held in money["positions"]:
        stop = f", stop at {figure(held['stop_price'])}" if held["stop_price"] else ""
        worth = f"worth {dollars(held['value_usdc'])}, profit {dollars(held['pnl_usdc'])}"
        if span := held["range"]:
            worth += f", fees {dollars(span['fees_usdc'])}, impermanent loss {span['impermanent_loss_pct']:.2f}%"
            worth += "" if span["in_range"] else ", out of range"
        lines.append(f"  {held['words'][0].upper()}{held['words'][1:]}: {worth}{stop}.")
    return "\n".join([*lines, *(f"  Order {order} is open." for order in money["open_orders"])])
