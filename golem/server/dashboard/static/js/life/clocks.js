// The three clocks as rings around the vitality that they make, and the time that is left.
import { capital, dollars, duration, share } from "../format.js";
import { Card } from "../parts/basics.js";
import { html } from "../view.js";
import { CAUSES, MORTALITY } from "../words.js";
import { Bardos } from "./bardos.js";

function clocksOf({ vitality, economic, death }) {
  const metered = Object.keys(economic.partitions).length > 0;
  const burning = `${dollars(economic.balance_usdc)}, at ${dollars(24 * economic.burn_rate_per_hour)} a day`;
  const credit = !metered ? "Not metered" : death.cause ? "When death came" : burning;
  const failing = vitality.epistemic_detail.senescence_stage > 0;
  return [
    ["Credit left", vitality.economic, "credit", credit],
    [
      "Forecasts right",
      vitality.epistemic,
      "fitness",
      failing ? "Worse than chance" : `At its best, ${share(vitality.epistemic_detail.peak_fitness)}`,
    ],
    ["Youth left", 1 - vitality.age_factor, "dream", `${duration(vitality.age_seconds)} old`],
  ];
}

function Ring({ radius, part, tone }) {
  const round = { cx: 82, cy: 82, r: radius, pathLength: 100 };
  return html`
    <g data-tone=${tone} transform="rotate(-90 82 82)">
      <circle class="track" ...${round} />
      ${part > 0 && html`<circle ...${round} stroke-dasharray="${100 * part} 100" />`}
    </g>`;
}

function TimeLeft({ snapshot: { vitality, death, lifecycle, economic } }) {
  if (lifecycle === "provisioning") return html`<p class="time-left"><b>Not born yet</b></p>`;
  const hours = vitality.projected_life_hours;
  const [lead, rest] = death.cause
    ? [
        duration(vitality.age_seconds),
        `lived, until ${death.cause === "stochastic" ? "it died of " : ""}${CAUSES[death.cause]}`,
      ]
    : vitality.mortality === "immortal" || hours === null
      ? ["No end in sight", ""]
      : [duration(3600 * hours), economic.gas ? "left, before any more gas" : "left, at this rate of spending"];
  return html`<p class="time-left"><b>${lead}</b> <span class="soft">${rest}</span></p>`;
}

export function Life({ snapshot }) {
  const { vitality, economic } = snapshot;
  if (vitality.mortality === "off") return html`<${Card} title="Life"><p class="soft">${MORTALITY.off}</p><//>`;
  const clocks = clocksOf(snapshot);
  const playGas = economic.gas?.real_money === false ? economic.gas.spent_usdc : 0;
  const phase = html`<span class="soft small">${snapshot.death.cause ? "At its end" : capital(vitality.phase)}</span>`;
  return html`
    <${Card} title="Life" aside=${phase} kind="second">
      <${TimeLeft} snapshot=${snapshot} />
      <div class="clocks">
        <svg class="rings ${snapshot.death.cause ? "stopped" : ""}" viewBox="0 0 164 164" role="img"
          aria-label="Vitality ${share(vitality.composite)}">
          ${clocks.map(([, part, tone], at) => html`<${Ring} radius=${77 - 13 * at} part=${part} tone=${tone} />`)}
          <text class="figure" x="82" y="85">${share(vitality.composite)}</text>
          <text x="82" y="101">vitality</text>
        </svg>
        <ul class="stack tight">
          ${clocks.map(
            ([name, part, tone, note]) => html`
            <li data-tone=${tone}>
              <div class="spread"><span>${name}</span><b class="figure">${share(part)}</b></div>
              <span class="soft small">${note}</span>
            </li>`,
          )}
        </ul>
      </div>
      <${Bardos} bardo=${vitality.bardo} alive=${snapshot.lifecycle !== "dead"} />
      <p class="soft small">
        ${`Credit is a meter: of ${dollars(economic.spent_usdc)} spent, `}
        ${`${dollars(economic.real_cost_usdc - playGas)} was real money. `}
        ${MORTALITY[vitality.mortality]}
      </p>
    <//>`;
}
