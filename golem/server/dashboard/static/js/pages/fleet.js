// Every lineage at a glance.
import { link } from "../address.js";
import { capital, dollars, duration, figure, share } from "../format.js";
import { Card, Empty, Figure, Meter, Notice, Return } from "../parts/basics.js";
import { Labels, State, isReal } from "../parts/labels.js";
import { Paged } from "../parts/paged.js";
import { mayCommand } from "../session.js";
import { html } from "../view.js";

function Sparkline({ own, held }) {
  const [low, high] = [Math.min(...own, ...held), Math.max(...own, ...held)];
  const point = (value, at) =>
    `${(100 * at) / Math.max(1, own.length - 1)},${high > low ? (40 * (high - value)) / (high - low) : 20}`;
  const line = (values, tone) =>
    values.length > 1 && html`<path data-tone=${tone} d="M${values.map(point).join("L")}" />`;
  return html`<svg class="spark" viewBox="0 0 100 40" preserveAspectRatio="none"
    aria-hidden="true">${line(held, "hold")}${line(own, "golem")}</svg>`;
}

const STAKES = { lending: "a deposit", liquidity: "a range" };
const heldText = (held) => STAKES[held.position_type] ?? `${figure(held.size)} ${held.asset}`;

function Vitals({ golem }) {
  if (golem.cause_words) return html`<p class="soft small">${capital(golem.cause_words)}.</p>`;
  const holding = golem.positions.map(heldText).join(", ") || "only cash";
  const hours = golem.mortality !== "immortal" && golem.projected_life_hours;
  if (golem.mortality === "off") return html`<p class="soft small">Holds ${holding}</p>`;
  return html`
    <div class="stack tight">
      <p class="spread small">
        <span><b>Vitality ${share(golem.vitality)}</b>${hours > 0 && `, ${duration(3600 * hours)} left`}</span>
        <span class="soft">Holds ${holding}</span>
      </p>
      <${Meter} part=${golem.vitality} tone=${golem.vitality < 0.3 ? "loss" : "clay"} />
    </div>`;
}

function Tile({ golem }) {
  if (golem.lifecycle === "unreadable")
    return html`<${Card} title=${golem.name}><${Notice} tone="loss">${golem.trouble}<//><//>`;
  return html`
    <a class="card stack ${golem.ended ? "ended" : ""} ${isReal(golem) ? "real" : ""}" href=${link("golem", golem.name)}>
      <div>
        <div class="spread"><h2>${golem.name}</h2><${State} golem=${golem} /></div>
        <p class="soft small">${golem.strategy} on ${golem.asset} · generation ${golem.generation}</p>
      </div>
      <dl class="figures">
        <${Figure} label="Capital">${dollars(golem.nav_usdc)}<//>
        <${Figure} label="Net return"><${Return} pct=${golem.net_return_pct} /><//>
        <${Figure} label="Buy and hold"><${Return} pct=${golem.buy_and_hold_pct} /><//>
      </dl>
      <${Sparkline} own=${golem.sparkline} held=${golem.sparkline_buy_and_hold} />
      <${Vitals} golem=${golem} />
      ${golem.worker_running && golem.alarms.map((alarm) => html`<p class="small warn">${alarm}</p>`)}
      <div class="row"><${Labels} golem=${golem} /></div>
    </a>`;
}

function Tiles({ golems }) {
  const stalled = golems.filter((golem) => golem.worker_running === false && !golem.ended).map((golem) => golem.name);
  return html`
    ${
      stalled.length > 0 &&
      html`
      <${Notice}><b>No worker is running</b> for ${stalled.join(", ")}, so nothing is trading or watching its stops. <code>golem up</code> starts one.<//>`
    }
    <div class="grid">${golems.map((golem) => html`<${Tile} key=${golem.name} golem=${golem} />`)}</div>`;
}

export function Fleet() {
  const create = mayCommand() && html`<a class="button primary" href=${link("new")}>Create a Golem</a>`;
  const none = html`
    <${Card}>
      <${Empty} title="No Golem yet" action=${create}>
        ${"A Golem trades your strategy inside your limits, and one made here trades on paper. "}
        It learns, spends its credit and dies, and leaves what it learned to a successor.
      <//>
    <//>`;
  return html`
    <div class="heading">
      <h1>Your Golems</h1>
      <p class="legend"><span class="key" data-tone="golem">Golem, net of costs</span>
        <span class="key" data-tone="hold">Buy and hold</span></p>
    </div>
    <${Paged} route="/golems" query=${{ limit: 24 }} noun="lineage" empty=${none}>${(golems) => html`
      <${Tiles} golems=${golems} />`}<//>`;
}
