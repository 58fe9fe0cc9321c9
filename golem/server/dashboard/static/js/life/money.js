// What the capital is worth, net of costs, against buying and holding.
import { AreaSeries, LineSeries, createSeriesMarkers } from "../../vendor/lightweight-charts.min.js";
import { dollars, seconds, share, signedPercent, when } from "../format.js";
import { useRoute } from "../loading.js";
import { Card, Empty, Figure, Loaded, Profit, Return } from "../parts/basics.js";
import { Choices } from "../parts/forms.js";
import { isReal, onChain } from "../parts/labels.js";
import { colour } from "../theme.js";
import { html, useState } from "../view.js";
import { useChart } from "./chart.js";

const DAY_MS = 86_400_000;
const SPANS = { Day: DAY_MS, Week: 7 * DAY_MS, Month: 30 * DAY_MS, All: null };
const NAMED_DEATHS = 6;

function build(chart) {
  const formatter = (value) => signedPercent(value).replace(".00", "");
  const usual = {
    priceLineVisible: false,
    lastValueVisible: false,
    priceFormat: { type: "custom", minMove: 0.01, formatter },
  };
  const held = chart.addSeries(LineSeries, { ...usual, color: colour("hold"), lineWidth: 1 });
  const wash = { topColor: colour("golem", 0.16), bottomColor: colour("golem", 0) };
  const own = chart.addSeries(AreaSeries, { ...usual, ...wash, lineColor: colour("golem"), lineWidth: 2 });
  own.createPriceLine({ price: 0, color: colour("edge"), lineWidth: 1, axisLabelVisible: false });
  const graves = createSeriesMarkers(own);
  const grave = { position: "aboveBar", shape: "circle", size: 0.6, color: colour("clay") };
  return ({ equity, deaths }) => {
    const times = equity.time.map(seconds);
    const line = (values) =>
      times.map((time, at) => ({ time, value: values[at] })).filter((_, at) => times[at] !== times[at + 1]);
    held.setData(line(equity.buy_and_hold_pct));
    own.setData(line(equity.net_return_pct));
    graves.setMarkers(
      deaths.map(({ time, golem_id: id }) => ({
        ...grave,
        time: times.find((each) => each >= seconds(time)) ?? times.at(-1),
        text: deaths.length <= NAMED_DEATHS && seconds(time) < times.at(-1) ? id.split("-").at(-1) : "",
      })),
    );
  };
}

function Curve({ data, children }) {
  const { canvas, pointedS, reset } = useChart(build, data);
  const { equity } = data;
  const at = equity.time.findIndex((time) => seconds(time) === pointedS);
  const read = (values) => at >= 0 && html`<b>${signedPercent(values[at])}</b>`;
  return html`
    <div class="spread">
      <p class="legend">
        <span class="key" data-tone="golem">Golem ${read(equity.net_return_pct)}</span>
        <span class="key" data-tone="hold">Buy and hold ${read(equity.buy_and_hold_pct)}</span>
        ${data.deaths.length > 0 && html`<span><span class="clay">●</span> A death</span>`}
        ${at >= 0 && html`
          <span class="wide-only">${when(equity.time[at])} <b>${dollars(equity.nav_usdc[at])}</b></span>`}
      </p>
      <div class="row">${reset && html`
        <button class="quiet small" onClick=${reset}>Reset view</button>`}${children}</div>
    </div>
    <div ...${canvas} aria-label="Return over time, beside buy and hold" />`;
}

export function Money({ golem, snapshot: { performance: money } }) {
  const [span, choose] = useState("All");
  // Rounded, so that the question does not change with every candle.
  const step = SPANS[span] / 8;
  const since = SPANS[span] && Math.floor((golem.timestamp - SPANS[span]) / step) * step;
  const chart = useRoute("/chart", { golem_id: golem.golem_id, points: 400, since }, { restMs: 2000, keep: true });
  const lead = golem.net_return_pct - golem.buy_and_hold_pct;
  return html`
    <${Card} kind="first ${isReal(golem) ? "real" : ""}">
      <dl class="figures">
        <${Figure} lead label="Capital, ${isReal(golem) ? "in real money" : onChain(golem) ? "in play money" : "on paper"}"
          note="${dollars(money.fees_usdc)} paid in fees so far">${dollars(golem.nav_usdc)}<//>
        <${Figure} label="Return" note="net of costs"><${Return} pct=${golem.net_return_pct} /><//>
        <${Figure} label="Buy and hold"
          note="Golem is ${Math.abs(lead).toFixed(2)} points ${lead < 0 ? "behind" : "ahead"}">
          <${Return} pct=${golem.buy_and_hold_pct} />
        <//>
        <${Figure} label="Last 24 hours"
          note=${money.win_rate_30d !== null && `30-day win rate ${share(money.win_rate_30d)}`}>
          <${Profit} usd=${money.pnl_24h} />
        <//>
      </dl>
      <${Loaded} from=${chart}>${(data) =>
        data.equity.time.length < 2
          ? html`<${Empty}>The chart begins with its first tick.<//>`
          : html`<${Curve} data=${data}>
            <${Choices} label="Span" among=${Object.keys(SPANS)} chosen=${span} choose=${choose} /><//>`}
      <//>
    <//>`;
}
