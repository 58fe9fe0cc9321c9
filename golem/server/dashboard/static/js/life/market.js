// The newest candles, with each trade on them and why it was made, and what the Golem holds.
import { CandlestickSeries, createSeriesMarkers } from "../../vendor/lightweight-charts.min.js";
import { link } from "../address.js";
import { dollars, duration, figure, seconds, share, when, whole } from "../format.js";
import { useRoute } from "../loading.js";
import { Card, Empty, Figure, Loaded, Meter, Profit } from "../parts/basics.js";
import { colour } from "../theme.js";
import { html, useMemo } from "../view.js";
import { useChart } from "./chart.js";

const CANDLES = 400;
const CANDLE_PX = 7;

const barOf = ({ candles }, fill) =>
  Math.max(
    0,
    candles.time.findLastIndex((time) => time <= fill.time),
  );
const dealText = (fill) =>
  `${fill.side === "buy" ? "Bought" : "Sold"} ${figure(fill.size)} at ${figure(fill.price)}: ${fill.reason}`;

function build(chart) {
  const [up, down] = [colour("gain", 0.85), colour("loss", 0.85)];
  const series = chart.addSeries(CandlestickSeries, {
    ...{ upColor: up, wickUpColor: up, downColor: down, wickDownColor: down, borderVisible: false },
    priceFormat: { type: "custom", minMove: 1e-8, formatter: figure },
  });
  const marks = createSeriesMarkers(series);
  const looks = {
    buy: { position: "belowBar", shape: "arrowUp", color: colour("golem") },
    sell: { position: "aboveBar", shape: "arrowDown", color: colour("credit") },
  };
  let levels = [];
  return (data) => {
    const { time, open, high, low, close } = data.candles;
    series.setData(
      time.map((ms, at) => ({ time: seconds(ms), open: open[at], high: high[at], low: low[at], close: close[at] })),
    );
    marks.setMarkers(data.fills.map((fill) => ({ ...looks[fill.side], time: seconds(time[barOf(data, fill)]) })));
    for (const level of levels) series.removePriceLine(level);
    levels = data.levels.map(([title, price, tone]) =>
      series.createPriceLine({ title, price, color: colour(tone), lineWidth: 1 }),
    );
  };
}

const levelsOf = ({ stop_price: stop, range }) => [
  ...(stop ? [["Stop", stop, "warn"]] : []),
  ...(range ? [range.low, range.high].map((bound) => ["Range", bound, "golem"]) : []),
];

function Candles({ data, positions, name }) {
  const levels = positions.flatMap(levelsOf);
  const last = data.candles.time.length - 1;
  const newest = (scale) =>
    scale.setVisibleLogicalRange({ from: Math.max(0, last - (scale.width() || 700) / CANDLE_PX), to: last });
  const { canvas, pointedS, reset } = useChart(
    build,
    useMemo(() => ({ ...data, levels }), [data, levels.join()]),
    newest,
  );
  const at = data.candles.time.findIndex((time) => seconds(time) === pointedS);
  const pointed = at >= 0 && data.fills.findLast((fill) => Math.abs(barOf(data, fill) - at) <= 1);
  const told = pointed || data.fills.at(-1);
  return html`
    <p class="legend">
      <span><span class="bought">▲</span> Bought</span><span><span class="sold">▼</span> Sold</span>
      ${
        at >= 0
          ? ["open", "high", "low", "close"].map(
              (part) => html`<span class="wide-only">${part} <b>${figure(data.candles[part][at])}</b></span>`,
            )
          : html`<span>Point at one for its reason</span>`
      }
      ${reset && html`<button class="quiet bare" onClick=${reset}>Reset view</button>`}
    </p>
    <div ...${canvas} aria-label="Candles of ${data.asset}, with its trades" />
    <div class="spread small">
      <p>${told ? html`
        <span class="soft">${pointed ? "" : "Latest, "}${when(told.time)}</span> ${dealText(told)}` : "No trade among these candles."}</p>
      <a href=${link("golem", name, "trades")}>Every trade, and why</a>
    </div>`;
}

export function Market({ golem }) {
  const chart = useRoute("/chart", { golem_id: golem.golem_id, points: 10, candles: CANDLES }, { keep: true });
  const aside = chart.data && html`<span class="soft small">Candles of ${duration(chart.data.candle_seconds)}</span>`;
  const title = chart.data?.price ? `${golem.asset} at ${figure(chart.data.price)}` : golem.asset;
  return html`
    <${Card} title=${title} aside=${aside}>
      <${Loaded} from=${chart}>${(data) =>
        data.candles.time.length
          ? html`<${Candles} data=${data} positions=${golem.positions} name=${golem.name} />`
          : html`<${Empty}>No candle has come yet.<//>`}
      <//>
    <//>`;
}

const Coins = ({ held }) => html`
  <${Figure} label="${figure(held.size)} ${held.asset}"
    note="since ${when(held.opened_at)}">${dollars(held.value_usdc)}<//>
  <${Figure} label="Open profit"><${Profit} usd=${held.pnl_usdc} /><//>
  <${Figure} label="Stop price">${held.stop_price ? figure(held.stop_price) : "None"}<//>`;

const gained = (held) => html`<${Profit} usd=${held.pnl_usdc} /> since ${held.opened_at.slice(0, 10)}`;

const Lent = ({ held }) => html`
  <${Figure} label="Lent" note=${gained(held)}>
    ${dollars(held.value_usdc)}
  <//>`;

const Pooled = ({ held: { range, ...held } }) => html`
  <${Figure} label="In a range" note=${gained(held)}>
    ${dollars(held.value_usdc)}
  <//>
  <${Figure} label=${range.in_range ? "Price is inside" : html`<span class="warn">Price is outside</span>`}
    note="${figure(held.size)} ${held.asset} and ${dollars(range.cash_usdc)}">
    ${bound(range.low)}–${bound(range.high)}
  <//>
  <${Figure} label="Fees earned" note="impermanent loss ${range.impermanent_loss_pct.toFixed(2)}%">
    ${dollars(range.fees_usdc)}
  <//>`;

const bound = (price) => (price >= 1000 ? whole(price) : figure(Number(price.toPrecision(4))));
const HELD = { spot: Coins, lending: Lent, liquidity: Pooled };

export function Holdings({ snapshot: { performance: money } }) {
  const invested = money.positions.reduce((sum, held) => sum + held.value_usdc, 0) / money.nav_usdc || 0;
  const { buying, risk_scale: scale } = money.strategy;
  const notes = [
    !buying && "Buying is stopped",
    scale !== 1 && `Buys at ${share(scale)} size`,
    money.open_orders.length && "An order is on its way",
  ];
  return html`
    <${Card} title="Holding" aside=${html`<span class="warn small">${notes.filter(Boolean).join(" · ")}</span>`}>
      <dl class="figures quarters">
        <${Figure} label="Cash"
          note=${!money.positions.length && "It holds nothing else"}>${dollars(money.cash_usdc)}<//>
        ${money.positions.map((held) => html`<${HELD[held.position_type]} held=${held} />`)}
      </dl>
      <div class="stack tight last">
        <${Meter} part=${invested} tone="golem" />
          <p class="soft small">${share(invested)} of its capital is in the market</p>
      </div>
    <//>`;
}
