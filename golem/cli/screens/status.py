"""One Golem at a glance."""

from typing import Final

from rich.console import RenderableType
from rich.text import Text

from golem.cli.output import facts, percent, printable, signed, tally_text, when
from golem.cli.screens.clade import clade_rows
from golem.cli.screens.mind import mind_rows
from golem.cli.screens.offspring import offspring_rows
from golem.cli.screens.plan import MORTALITY_IN_WORDS, limits_text, strategy_text
from golem.control.births.plan_words import money_words
from golem.control.status import Status
from golem.control.views.alarms import alarms_of
from golem.core.calendar import HOUR_S, duration_text
from golem.core.chain.terms import Custody
from golem.core.death.record import IN_WORDS
from golem.core.money import dollars, figure
from golem.core.persona.voice import greeting
from golem.core.reputation.standing import Reputation
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.details import Position
from golem.core.snapshot.outline import Mode

Rows = list[tuple[str, RenderableType]]
_CUSTODY: Final[dict[str | None, str]] = {
    Custody.DELEGATION: "your own account, under a delegation",
    Custody.EMBEDDED: "a wallet made for this lineage, swept to {owner} at its end",
    Custody.LOCAL_KEY: "the account of your keystore",
}


def holdings(snapshot: Snapshot) -> str:
    held = snapshot.performance.positions
    return " and ".join(f"{each.words} ({dollars(each.value_usdc)})" for each in held)


def unwatched_warning(snapshot: Snapshot) -> str | None:
    golem_id, money = snapshot.identity.golem_id, snapshot.performance
    if money.positions:
        has_coins = any(held.position_type == "spot" for held in money.positions)
        unwatched = "Its stop is no longer watched" if has_coins else "Nothing looks after that"
        return f"{golem_id} still holds {holdings(snapshot)}. {unwatched} until Golem runs again."
    if money.open_orders:
        return f"{golem_id} has an order on its way. No stop is watched for it until Golem runs again."
    return None


def headline(snapshot: Snapshot) -> Text:
    death = snapshot.death
    state = {"terminal": f"dying ({death.phase})", "provisioning": "being set up"}.get(
        snapshot.lifecycle, snapshot.lifecycle
    )
    cause = f": {IN_WORDS[death.cause]}" if death.cause else ""
    return Text.assemble(
        (snapshot.identity.golem_id, "bold"),
        f" is {state}{cause}",
        *([("  ", ""), (" REAL MONEY ", "bold reverse red")] if snapshot.identity.mode == Mode.LIVE else []),
        (f"  tick {snapshot.tick:,}, {when(snapshot.timestamp)} UTC", "dim"),
    )


def money_rows(snapshot: Snapshot) -> Rows:
    money = snapshot.performance
    worth = f"{dollars(money.nav_usdc)}  "
    rows: Rows = [
        ("Capital", Text.assemble(worth, percent(money.return_pct), ", buy and hold ", percent(money.buy_and_hold_pct)))
    ]
    rows += [("Holding", _position_text(held)) for held in money.positions]
    if snapshot.death.successor_id:
        rows.append(("Holding", f"nothing: {snapshot.death.successor_id} took over"))
    elif not money.positions:
        rows.append(("Holding", "only cash"))
    if gas := snapshot.economic.gas:
        left = "" if gas.tank_eth is None else f"; {figure(gas.tank_eth)} ETH in the tank"
        left += "" if gas.tank_usdc is None else f" ({dollars(gas.tank_usdc)})"
        rows.append(("Gas", f"{dollars(gas.spent_usdc)} spent, not taken off the capital{left}"))
    return rows


def spent_text(spent_usd: float, real_usd: float, gas_usd: float, real_money: bool) -> str:
    """`real_usd` has the gas in it, which on a testnet or a devnet was play money."""
    if not gas_usd or real_money:
        return f"{dollars(spent_usd)} spent, {dollars(real_usd)} of it real"
    return f"{dollars(spent_usd)} spent, {dollars(real_usd - gas_usd)} of it real and {dollars(gas_usd)} play gas"


def life_rows(snapshot: Snapshot) -> Rows:
    vitality, credit = snapshot.vitality, snapshot.economic
    if vitality.mortality == "off":
        return []
    hours, gas = credit.projected_ttl_hours, credit.gas
    spent = spent_text(
        credit.spent_usdc, credit.real_cost_usdc, gas.spent_usdc if gas else 0, bool(gas and gas.real_money)
    )
    lasts = f" left, about {duration_text(hours * HOUR_S)}{' before gas' * bool(gas)}" if hours else " left"
    age = duration_text(vitality.age_seconds)
    return [
        (
            "Vitality",
            f"{vitality.composite:.2f}, {vitality.phase}; {age} old, forecasts {vitality.epistemic:.0%} right",
        ),
        ("Credit", f"{dollars(credit.balance_usdc)}{lasts}; {spent}" if credit.partitions else spent),
    ]


def status_screen(status: Status, stack_down: bool) -> list[RenderableType]:
    snapshot = status.snapshot
    money, strategy, heart = snapshot.performance, snapshot.performance.strategy, snapshot.heartbeat
    steers = ([f"buys at {strategy.risk_scale:.0%} size"] if strategy.risk_scale != 1 else []) + (
        [] if strategy.buying else ["buying is stopped"]
    )
    asset = status.lineage.charter.market.asset
    reputation = None if status.lineage.charter.plain else status.reputation
    optional = (
        ("Reputation", reputation and reputation_text(reputation)),
        ("Dust", ", ".join(f"{figure(size)} {coin}" for coin, size in money.dust.items())),
        ("Orders", ", ".join(money.open_orders)),
        ("Steers", ", ".join(steers)),
        ("Schedule", strategy.funded_until and f"funded until {strategy.funded_until[:10]}"),
        ("Skipped", tally_text(money.skipped_signals)),
        ("Cut down", tally_text(money.clipped_signals)),
        ("Noticed", heart.escalation.thought),
        ("Says", "" if status.lineage.charter.plain else greeting(status.lineage.charter, status.golem.state)),
    )
    rows: Rows = [
        *money_rows(snapshot),
        ("Cash", f"{dollars(money.cash_usdc)}; fees so far {dollars(money.fees_usdc)}"),
        (
            "Profit",
            f"{dollars(money.pnl_24h)} in 24 hours, {dollars(money.pnl_7d)} in 7 days, {dollars(money.pnl_30d)} in 30",
        ),
        *_chain_rows(status),
        *life_rows(snapshot),
        ("Mortality", MORTALITY_IN_WORDS[snapshot.vitality.mortality]),
        ("Market", snapshot.identity.market + (f", {asset} at {figure(money.price)}" if money.price else "")),
        ("Strategy", strategy_text(snapshot.identity.strategy_family, strategy.parameters)),
        ("Limits", limits_text(money.limits)),
        *mind_rows(snapshot),
        *clade_rows(snapshot),
        *offspring_rows(snapshot.economic.replicants, snapshot.economic.phages),
        *((label, text) for label, text in optional if text),
    ]
    return [headline(snapshot), facts(rows), *alarms(status, stack_down)]


def alarms(status: Status, stack_down: bool) -> list[Text]:
    return [Text(printable(line), "bold yellow") for line in alarms_of(status, stack_down)]


def reputation_text(reputation: Reputation) -> str:
    earned = sum(each.earned for each in reputation.milestones)
    left_out = earned - sum(each.counts for each in reputation.milestones)
    return (
        f"{reputation.score} of 1,000, {reputation.tier}; {earned} of {len(reputation.milestones)} milestones"
        + (f" ({left_out} left out by privacy settings)" if left_out else "")
        + ("" if reputation.trust is None else f"; trust {reputation.trust:.2f}")
    )


def _chain_rows(status: Status) -> Rows:
    who, aside = status.snapshot.identity, status.snapshot.performance.aside
    if who.custody is None:
        return []
    custody = _CUSTODY[who.custody].format(owner=who.owner_address)
    entry = "" if who.erc8004_id is None else f", where it is ERC-8004 agent {who.erc8004_id}"
    rows: Rows = [
        ("Money", f"{money_words(status.lineage.charter)} (chain {who.chain_id}){entry}"),
        ("Wallet", f"{who.wallet_address}: {custody}" if who.wallet_address else custody),
    ]
    if aside:
        amounts = " and ".join(f"{figure(amount)} {asset}" for asset, amount in aside.items())
        rows.append(("Also there", f"{amounts}, which it leaves alone"))
    return rows


def _position_text(held: Position) -> Text:
    more = f", stop at {figure(held.stop_price)}" if held.stop_price else ""
    if span := held.range:
        more = (
            f"{'' if span.in_range else ', out of range'}\n{figure(held.size)} {held.asset}, {dollars(span.cash_usdc)} "
            f"and {dollars(span.fees_usdc)} of fees; impermanent loss {span.impermanent_loss_pct:.2f}%"
        )
    worth = f"{held.words} worth {dollars(held.value_usdc)} ("
    return Text.assemble(worth, signed(dollars(held.pnl_usdc), held.pnl_usdc), f"){more}")
