"""One Golem at a glance."""

from rich.console import RenderableType
from rich.text import Text

from golem.cli.output import facts, percent, printable, signed, when
from golem.cli.screens.clade import clade_rows
from golem.cli.screens.mind import mind_rows
from golem.cli.screens.offspring import offspring_rows
from golem.cli.screens.plan import MORTALITY_IN_WORDS, limits_text, strategy_text
from golem.cli.screens.result import tally_text
from golem.control.alarms import alarms_of
from golem.control.inspection import Status
from golem.core.calendar import HOUR_S, duration_text
from golem.core.death.record import IN_WORDS
from golem.core.money import dollars, figure
from golem.core.persona.voice import greeting
from golem.core.reputation.standing import Reputation
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.details import Position

Rows = list[tuple[str, RenderableType]]


def holdings(snapshot: Snapshot) -> str:
    held = snapshot.performance.positions
    return " and ".join(f"{figure(each.size)} {each.asset} ({dollars(each.value_usdc)})" for each in held)


def unwatched_warning(snapshot: Snapshot) -> str | None:
    golem_id, money = snapshot.identity.golem_id, snapshot.performance
    if money.positions:
        return f"{golem_id} still holds {holdings(snapshot)}. Its stop is no longer watched until Golem runs again."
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
    return rows


def life_rows(snapshot: Snapshot) -> Rows:
    vitality, credit = snapshot.vitality, snapshot.economic
    if vitality.mortality == "off":
        return []
    hours, spent = (
        credit.projected_ttl_hours,
        f"{dollars(credit.spent_usdc)} spent, {dollars(credit.real_cost_usdc)} of it real",
    )
    lasts = f" left, about {duration_text(hours * HOUR_S)}" if hours else " left"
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


def _position_text(held: Position) -> Text:
    stop = f", stop at {figure(held.stop_price)}" if held.stop_price else ""
    worth = f"{figure(held.size)} {held.asset} worth {dollars(held.value_usdc)} ("
    return Text.assemble(worth, signed(dollars(held.pnl_usdc), held.pnl_usdc), f"){stop}")
