"""The only words that may enter Lethe. No pattern can tell a name from a word, so what is not listed is left out."""

import re
from typing import Final

from golem.core.death.record import Cause
from golem.core.mind.features import OUTCOMES, REGISTRY

_PLAIN: Final = """
a about above across after again against ahead all almost alone along already also although always among an and another
any are around as at away back bad badly be became because been before began begin behind being below best better
between beyond big bigger both but by came can cannot come could did do does done down during each earlier early either
else end enough even ever every far fast faster few fewer first follow for from full further gave get give go gone good
got great had half happen hard has have help her here high higher highest how however i if in inside instead into is it
its itself just keep kept know large larger largest last late later lead learn least leave led left less let like likely
little long longer look low lower lowest made make many may me mean might more most mostly much must my near nearly need
neither never new next no none nor not nothing now of off often old on once only onto or other our out outside over own
past put quick quickly rare rarely rather right same saw see seem seldom set shall short shorter should show since slow
slower slowly small smaller so some sometimes soon start stay still such sudden suddenly take taken tend than that the
their them then there these they this those though through to too took toward try turn under unless until up upon use
usual usually very wait was way we well went were what when where whether which while who why wide wider will with
within without work worse worst would wrong yet you your
"""
_TRADE: Final = """
act add afternoon alert amount arbitrage ask asset ate average avoid balance band bear bearish belief bet bid bleed
block book borrow bottom bought bounce break breakout bridge broke broker budget bull bullish burn burst buy calm candle
cap capital careful cash cause caution chain change chase cheap chop choppy clade climb close collapse collateral
confidence confirm correlation cost crash credit cross crossover cut cycle daily danger dawn day dead death debt decay
decline deep delay demand depeg deposit depth deviation die dip direction divergence double drawdown dream drift drop
dry dump eat edge enter entries entry equity error evening event evidence exchange exit expect expensive exposure
extreme fade fail failure fall fallen false fear fee fell fill fit fitness flash flat flow forecast fund gain gap
generation golem greed grow guard halve heavy hedge held hold holiday hour hourly hurt idle impact improve increase
indicator interest jump kill lag lend lesson level leverage life limit line liquid liquidate liquidation live loan lose
loss lost margin market median midnight minute miss model momentum money month morning move net news night noise open
opportunity oracle order overbought overnight oversold paid panic paper parameter pattern pause pay peak period pool
portfolio position predict pressure price profit profitable protect protocol prove pullback pump purchase quiet raise
rallies rally rate ratio rebalance rebound recover reduce regime repeat reserve resistance return reversal reverse
reversion revert reward rise risk risky rose rule run safe sale scale sell selloff senescence session settle shallow
sharp sharply shift shock shrink side sideways signal size skip slippage slump sold spend spent spread squeeze stable
stablecoin stake stale steady stop strategy streak strength strong supply support surge swap swing target test threat
threshold tick tight time token top trade trader trap trial trust unusual value veto volatile warn warning watch weak
week weekend weekly whale whipsaw widen win window wisdom withdraw won worth btc eth sol usd usdc usdt dai bitcoin ether
sma ema atr pnl
"""
_OWN: Final = [
    *REGISTRY,
    *OUTCOMES,
    *Cause,
    *(words for feature in REGISTRY.values() for words in (feature.words, feature.shown_as, *feature.labels)),
    *(word for words in OUTCOMES.values() for word in words),
]
WORDS: Final = frozenset({"a", "i", *re.findall("[a-z]{2,}", " ".join([_PLAIN, _TRADE, *_OWN]).lower())})


def is_common(word: str) -> bool:
    """A listed word, or a regular form of one."""
    stems = {word}
    for ending in ("s", "es", "ed", "ing"):
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 2:
            stems |= {stem, f"{stem}e", stem[:-1] if stem[-1] == stem[-2] else stem}
    return not WORDS.isdisjoint(stems)
