"""What a lineage is about to do, at what cost, and inside which limits."""

from dataclasses import asdict

from golem.core.calendar import iso, timeframe_text
from golem.core.chain.terms import Custody, delegated_cap_micros
from golem.core.charter import Charter
from golem.core.money import dollars, to_usd
from golem.core.mortality.respawning import mortality_mode
from golem.core.persona.seeding import imported, one_line
from golem.core.state import founder
from golem.core.trading.cage.limits import Limits
from golem.core.trading.declarations import Value

MORTALITY_IN_WORDS = {
    "seamless": "each Golem hands its positions to a successor; a death sells nothing",
    "strict": "a weak Golem stops buying, and each death sells everything",
    "immortal": "the clocks run, but only you can end it",
    "off": "off: the strategy alone, with no stops or limits",
}
_LEARNING_IN_WORDS = {
    "act": "a rule that has proved itself may change trades",
    "advise": "learned rules only advise",
    "off": "no learned rule touches a trade",
}
_LIMITS_IN_WORDS = {
    "stop_loss_pct": "stop-loss at most {:.3g}%",
    "max_position_share": "position {:.3g}% of capital",
    "daily_loss_pct": "daily loss {:.3g}%",
    "max_drawdown_pct": "24-hour drawdown {:.3g}%",
    "lineage_loss_pct": "total loss {:.3g}%",
    "max_slippage_pct": "slippage {:.3g}%",
    "max_impermanent_loss_pct": "impermanent loss {:.3g}%",
    "max_position_usd": "${:,.2f} a position",
    "max_trade_usd": "${:,.2f} a trade",
    "max_daily_usd": "${:,.2f} a day",
    "max_daily_navs": "{:g} times the capital a day",
    "max_trades_per_day": "{:g} trades a day",
    "max_rebalances_per_day": "{:g} rebalances a day",
    "min_rebalance_hours": "{:g} h between rebalances",
}


def strategy_text(name: str, values: dict[str, Value]) -> str:
    return f"{name} ({', '.join(f'{key}={value}' for key, value in values.items())})" if values else name


def costs_text(fee_bps: float, slippage_bps: float) -> str:
    return f"{fee_bps:g} bps fee and {slippage_bps:g} bps slippage a side"


def money_words(charter: Charter) -> str:
    if charter.chain is None:
        return "on paper"
    return f"{'REAL MONEY' if charter.chain.network.real_money else 'play money'} on {charter.network}"


def limits_text(limits: Limits) -> str:
    values = asdict(limits)
    parts = [
        words.format(values[name] * (100 if "%" in words else 1))
        for name, words in _LIMITS_IN_WORDS.items()
        if values[name] is not None
    ]
    return ", ".join(parts) or "none"


def _mortality_text(charter: Charter) -> str:
    state = founder(charter, root_secret="")
    unfunded = mortality_mode(charter, state)
    state.estate.grants = [(state.estate.now_s, charter.credit_micros)]
    mode = mortality_mode(charter, state)
    why = "" if mode == unfunded else " (monthly_credit_usd does not cover a successor in the first 30 days)"
    return MORTALITY_IN_WORDS[mode] + why


def _mind_text(charter: Charter) -> str:
    cap = dollars(to_usd(charter.daily_cap_micros))
    model = f"calls the model at GOLEM_LLM_URL, if set, for up to {cap} a day" if charter.llm else "no language model"
    return f"{_LEARNING_IN_WORDS[charter.learning]}; {model}"


def _where(charter: Charter) -> str:
    return f"{'of ' if charter.chain else ''}{money_words(charter)}"


def _custody_facts(charter: Charter) -> list[tuple[str, str]]:
    if (terms := charter.chain) is None:
        return []
    if terms.custody is Custody.EMBEDDED:
        return [("Custody", f"a wallet of its own, emptied into {terms.owner} when the lineage ends")]
    if terms.custody is Custody.LOCAL_KEY:
        return [("Custody", f"it holds the key of {terms.owner}, and only its own limits keep it from the rest there")]
    cap = dollars(to_usd(delegated_cap_micros(charter.capital_micros, charter.limits.max_trade_usd)))
    lasts = "the whole replay" if charter.market.is_replay else "90 days"
    return [("Custody", f"the money stays in {terms.owner}; the chain lets it spend {cap} a call, for {lasts}")]


def set_up_facts(charter: Charter, gas: str, owner_signs: bool) -> list[tuple[str, str]]:
    """What founding it on a chain does to the owner's account, and how they get out again."""
    assert charter.chain is not None
    name, custody, capital = charter.name, charter.chain.custody, dollars(to_usd(charter.capital_micros))
    kept = "is kept in this home's database, encrypted with GOLEM_KEY_PASSWORD"
    way_out = f"golem kill {name} sells everything and ends it; golem recover {name} does so with Temporal down"
    if custody is Custody.DELEGATION:
        steps = (
            "your account takes on MetaMask's delegation code (EIP-7702), deploys the read-only gauges that cap "
            "each call, approves the contracts that it trades on, signs the delegation, "
            f"and sends the Golem's key {gas} for gas"
        )
        key = (
            f"yours is not kept. The Golem's {kept}. If stolen, it can send nothing away, but it can waste more than "
            "the capital on bad trades, so keep your savings in another account"
        )
        way_out += f"; golem revoke {name} takes the delegation back"
    elif custody is Custody.EMBEDDED:
        steps = f"{'your account sends' if owner_signs else 'you will be asked to send'} its wallet {capital} and {gas}"
        key = f"the wallet's {kept}. If you lose either, the money is lost: run golem backup"
    else:
        steps, key = (
            "nothing is moved, and your account pays for the gas",
            f"a copy of yours {kept}, also after it ends",
        )
    return [("Set-up", steps), ("Key", key), ("Way out", way_out)]


def plan_facts(charter: Charter) -> list[tuple[str, str]]:
    market, terms = charter.market, charter.terms
    size = timeframe_text(market.candle_s)
    span = (
        f"{market.candles:,} candles of {size} from {iso(market.start_s)[:10]}" if market.candles else f"{size} candles"
    )
    costs = costs_text(terms.fee_ppm / 100, terms.slippage_ppm / 100)
    if charter.chain:
        costs = f"the pool's {terms.fee_ppm / 100:g} bps a side, and gas"
    rows = [
        ("Lineage", charter.name),
        ("Market", f"{market.label}: {span}"),
        ("Strategy", strategy_text(charter.strategy.name, charter.strategy.values)),
        ("Capital", f"{dollars(to_usd(charter.capital_micros))} {_where(charter)}, at {costs}"),
        *_custody_facts(charter),
        ("Limits", limits_text(charter.limits)),
        ("Mortality", _mortality_text(charter)),
    ]
    if not charter.plain:
        rows.append(("Mind", _mind_text(charter)))
    if persona := imported(charter):
        rows.append(("Persona", f"{one_line(persona['publicName'], 80)}, imported; it shapes wording, and no trade"))
    if genome := charter.genome:
        rows.append(
            ("Genome", f"{genome.entries:,} entries from {genome.golem_id}; each rule has to prove itself anew")
        )
        rows += [("Warning", warning) for warning in genome.warnings]
    if charter.credit_micros:
        real = "only model calls are real money" if charter.llm else "none of it real money"
        if charter.chain and charter.chain.network.real_money:
            real = f"of which gas {'and model calls are' if charter.llm else 'is'} real money"
        rows.append(("Credit", f"{dollars(to_usd(charter.credit_micros))} a Golem: a metered budget, {real}"))
    return rows
