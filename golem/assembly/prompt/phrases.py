"""The phrases that the parser knows, in the order it tries them. A named group is a fact that the phrase states."""

from typing import Final

_N: Final = r"\d+(?:\.\d+)?"
_USD: Final = r"\d+(?:\.\d\d)?"
_IT: Final = r"(?:(?:it|(?:the )?price|the market|(?P<asset>@\w+)) )?"
_IF: Final = r"(?:if|when|whenever|once|after)"
_MOST: Final = r"(?:max(?:imum)?(?: of)?|at most|no more than|up to|limit(?:ed)?(?: of| to)?|cap(?:ped)?(?: of| at)?)"
_AT: Final = r"(?: (?:at|of|is|to|after))?"
_A_DAY: Final = r"(?: (?:a|per|each) day|/day| daily)"
_SELL: Final = r"(?:sell|exit|close|get out)(?: (?:it all|it|all|everything))?"
_DAY: Final = r"(?P<weekday>mon|tue|wed|thu|fri|sat|sun)(?:days?|s|sdays?|nesdays?|rs?|rsdays?|urdays?)?"
_EVERY: Final = r"(?:every|each)(?: (?P<every>\d+|other))?"
_KIND: Final = r"sma|ema|ma|(?:simple |exponential )?(?:moving )?average"
_STOP: Final = r"(?:stop ?loss|stop out|stop|sl|cut (?:my )?loss(?:es)?)"
_TARGET: Final = r"(?:take ?profits?|profit target|target|tp|roi)"


def _average(name: str, tag: str) -> str:
    """Like sma20, the 20 day moving average, ema(20), or a bare 20."""
    return (
        rf"(?:the )?(?:(?P<average_{tag}1>{_KIND})s?[ (]?)?(?P<{name}>\d+)\)?"
        rf"(?: ?(?P<bar_{tag}>hour|day|week|period|candle|bar|h|d)s?\b)?(?: ?(?P<average_{tag}2>{_KIND})s?\b)?"
    )


_PAIR: Final = rf"{_average('one', 'a')}(?: ?[/,x-] ?| and | vs | over | ){_average('other', 'b')}"
_CROSS: Final = r"cross(?: ?overs?|es|ing)?"
_FAST, _SLOW = _average("fast", "a"), _average("slow", "b")

PHRASES: Final = (
    # These ask for what always holds.
    r"(?:no|without) (?:leverage|margin|shorts|shorting)|(?:long|spot|paper) only|paper trad(?:e|ing)",
    r"(?P<watch>(?:do not|don'?t|never|no|without) (?:trade|trades|trading)(?: anything)?(?=$|[,.;!]| and | just ))",
    r"(?P<watch>(?:just |only )?(?:watch|observe|monitor)(?: (?P<asset>@\w+))?(?: only)?)",
    r"(?P<watch>alerts? only|(?:just |only )?(?:alert|notify) me)",
    r"(?P<hold>(?:never|do not|don'?t) sell(?=$|[,.;!])|and ho(?:ld|dl)(?: it| forever)?)",
    r"(?P<unstopped>(?:no|without(?: a)?) stop(?: ?loss)?)",
    # Limits
    rf"(?:{_MOST} )?daily loss(?: limit)?{_AT} -?(?P<daily_loss_pct>{_N})%",
    rf"(?:{_MOST} )?-?(?P<daily_loss_pct>{_N})% (?:max )?daily loss(?: limit)?",
    rf"(?:{_MOST} )?drawdown(?: limit)?{_AT} -?(?P<max_drawdown_pct>{_N})%",
    rf"(?:{_MOST} )?-?(?P<max_drawdown_pct>{_N})% (?:max )?drawdown",
    rf"(?:{_MOST} )?total loss(?: limit)?{_AT} -?(?P<lineage_loss_pct>{_N})%",
    rf"(?:quit|give up|stop(?: everything| trading)?) {_IF} i(?: lose|'m down| am down) (?P<lineage_loss_pct>{_N})%",
    rf"(?:quit|give up|stop everything|stop trading) at -(?P<lineage_loss_pct>{_N})%",
    rf"{_MOST} (?P<max_trades_per_day>\d+) (?:trades?|buys?){_A_DAY}",
    rf"(?:{_MOST} )?\$(?P<max_trade_usd>{_USD})(?: max)? (?:a|per|each) trade",
    rf"{_MOST} \$(?P<max_daily_usd>{_USD}){_A_DAY}",
    rf"{_MOST} position(?: size)?{_AT} (?P<max_position_share>{_N})%",
    rf"fees?{_AT} (?P<fee_pct>{_N})%|(?P<fee_pct_b>{_N})% fees?",
    # Exits are one pattern, read from left to right, or "tp 8% stop 3%" could be taken for an 8% stop.
    rf"trailing {_STOP}{_AT} -?(?P<trailing_stop_pct>{_N})%|-?(?P<trailing_stop_pct_b>{_N})% trailing(?: {_STOP})?"
    rf"|{_STOP}{_AT} -?(?P<stop_loss_pct>{_N})%(?: loss| down)?|-?(?P<stop_loss_pct_b>{_N})% {_STOP}"
    rf"|{_TARGET}{_AT} \+?(?P<take_profit_pct>{_N})%|\+?(?P<take_profit_pct_b>{_N})% {_TARGET}",
    rf"stop ?loss{_AT} -(?P<stop_fraction>0\.\d+)",
    rf"(?:{_SELL}|stop) {_IF} {_IT}(?:drops|falls|loses|is down|goes down|down)(?: by)? (?P<stop_loss_pct>{_N})%",
    rf"{_SELL} at (?:-(?P<stop_loss_pct>{_N})%|(?:a )?(?P<stop_loss_pct_b>{_N})% loss)",
    rf"{_SELL} {_IF} {_IT}(?:rises|gains|is up|goes up|up)(?: by)? (?P<take_profit_pct>{_N})%",
    rf"{_SELL} at (?:\+(?P<take_profit_pct>{_N})%|(?:a )?(?P<take_profit_pct_b>{_N})% (?:profit|gain))",
    # Crosses
    r"(?:on )?(?:the )?(?P<candles>\d+[mhd]|hourly|daily) (?:candles|chart|timeframe|bars)",
    r"timeframe (?P<candles>\d+[mhd])",
    rf"(?P<cross>{_SELL} {_IF} {_FAST} (?:crosses|falls|drops|goes) (?:back )?(?:below|under) {_SLOW})",
    rf"(?P<reverse>{_SELL} (?:{_IF} it (?:crosses|falls|drops) (?:back(?: below| under| down)?|below|under|down)"
    r"|(?:on|at) (?:the |a )?(?:death cross|reverse(?: cross)?|opposite cross|cross (?:down|back))))",
    rf"(?P<cross>(?:{_IF} )?{_FAST} (?:crosses|rises|goes|moves) (?:above|over) {_SLOW})",
    rf"(?P<cross>(?:(?P<average>{_KIND}) )?(?:golden )?{_CROSS}(?: of| with)? \(?{_PAIR})",
    rf"(?P<cross>{_PAIR}(?: golden)? {_CROSS})",
    rf"(?P<cross>(?=(?:{_KIND})|\d+/\d+(?: day| hour)? (?:{_KIND})){_PAIR})",
    rf"(?P<golden>(?:(?P<average>{_KIND}) )?golden cross(?:es)?)",
    rf"(?P<cross>(?P<average>{_KIND}) {_CROSS})",
    r"fast (?P<fast>\d+)|slow (?P<slow>\d+)",
    # Momentum
    rf"(?P<momentum>(?:{_IF} )?{_IT}(?:rises|gains|jumps|pumps|climbs|is up|'s up|it's up|goes up)(?: by| more than)? "
    rf"(?P<rise_pct>{_N})%(?: (?:in|over|within)(?: the last)? (?P<lookback>\d+|an?) ?(?P<span>hour|day|week|h|d)s?)?)",
    r"(?P<momentum>momentum|trend follow(?:ing|er)|(?:follow|ride) (?:the )?(?:(?P<asset>@\w+) )?trends?)",
    # Schedules
    r"(?:on )?(?:the )?(?P<day_of_month>\d+|first)(?:st|nd|rd|th)?(?: day)? of (?:every|each|the) (?P<unit>month)",
    r"on the (?P<day_of_month>\d+(?=st|nd|rd|th)|first)(?:st|nd|rd|th)?",
    rf"(?P<repeats>{_EVERY} {_DAY})",
    r"(?P<repeats>(?P<weekday>mon|tue|wed|thu|fri|sat|sun)(?:|s|nes|rs|ur)days)",
    rf"on {_DAY}",
    rf"{_EVERY} ?(?P<unit>hour|day|week|month|fortnight|h|d)s?",
    r"(?<!for )(?<!in )(?:once )?(?:an?|per) (?P<unit>hour|day|week|month|fortnight)",
    rf"\$(?P<amount>{_USD}) ?/ ?(?P<unit>hour|day|week|month)",
    r"(?P<unit>hourly|daily|bi ?weekly|weekly|monthly|fortnightly)",
    r"at (?P<clock>\d\d?(?::00)? ?[ap]m|\d\d?:00|noon|midnight)(?: utc)?",
    r"(?P<saving>dca|dollar cost averag(?:e|ing))",
    # Money
    rf"(?:(?:starting|total) )?(?:capital|budget|balance|bankroll|wallet){_AT} \$(?P<capital>{_USD})",
    rf"\$(?P<capital>{_USD})(?: of| in)?(?: starting| total)? (?:capital|budget|balance|bankroll|wallet|total)",
    rf"(?:start(?:ing)? with|i have|out of) \$(?P<capital>{_USD})",
    rf"(?:with|using) \$(?P<means>{_USD})",
    rf"(?<!above )(?<!below )(?<!under )(?<!over )(?<!at )(?<!hits )(?<!reaches )(?<!to )\$(?P<amount>{_USD})",
)

BUYING: Final = r"buy|buying|buys|purchase|invest|put|spend|accumulate|stack|trade|trading|enter|long|save"
FILLER: Final = (
    r"a|an|the|of|in|into|on|for|with|and|then|also|please|i|i'd|me|my|want|would|like|to|can|you|it|worth"
    r"|use|using|run|set|go|do|strategy|bot|simple|market|coin|-|&|\+|@\w+"
)

# What no template can do. A model is not asked about these, since all it could do is drop them.
BEYOND_TEMPLATES: Final = (
    (
        r"short(?:s|ing)?|leveraged?|margin|futures|perps?|\d+x|options",
        "Golem only buys and sells spot, and never borrows",
    ),
    (r"unless|except|until|but|not|no|never|without|avoid|skip|dont|\w+n't", "no template takes such an exception"),
    (r"rsi|macd|bollinger|vwap|volume|atr|stoch\w*|dips?|grid|funding|news", "no template reads that"),
    (r"(?:above|below|under|over|hits|reaches|at) \$\d+", "no template acts on a price level"),
    (r"sell|selling|below|death cross", "a template sells at a stop, at a target or on its own signal"),
    (r"eur|euros?|gbp|pounds?|yen|[€£¥]\S*|\d+[€£¥]", "amounts are in dollars"),
    (r"\d[\d.]* (?:of )?@\w+", "amounts are in dollars, like $50 of ETH; in double quotes a shell removes the $5"),
)
