// Every signal and order, and why it went as it did.
import { capital, dollars, figure, share, signedDollars, when } from "../format.js";
import { Badge, Card, Empty, Facts, Profit } from "../parts/basics.js";
import { Paged } from "../parts/paged.js";
import { html } from "../view.js";

const FORCES = { stop: "A stop", limit: "A limit", steer: "Your steer", kill: "Your kill", settlement: "Settlement" };
const STANDINGS = { acted: "Rule acted", "on trial": "On trial", advice: "Advice", disabled: "Disabled" };
const TIERS = { T0: "Rules only", T1: "A small review", T2: "A fuller review", T3: "The fullest review" };
const STAKES = {
  supply: ["Lent", "golem"],
  redeem: ["Took back", "clay"],
  open_range: ["Opened", "golem"],
  close_range: ["Closed", "clay"],
};
const ENDINGS_SHOWN = 5;

function sizeText({ wanted_usd: wanted, after_rules_usd: ruled, allowed_usd: allowed }) {
  if (!wanted || allowed === null) return null;
  if (allowed === wanted) return `${dollars(wanted)}, as asked`;
  const afterRules = ruled !== null && ruled !== wanted ? `, ${dollars(ruled)} after rules` : "";
  return `${dollars(wanted)} asked${afterRules}, ${dollars(allowed)} ordered`;
}

function ruleRow({ id, sentence, factor, standing }) {
  const effect = factor ? `${share(factor)} of the size` : "a veto";
  return [
    STANDINGS[standing] ?? "Rule off",
    `${sentence} (${id}: ${standing === "acted" ? "" : "would have been "}${effect})`,
  ];
}

function moodText({ mood, mood_factor: factor, mood_acted: acted }) {
  if (!mood || factor === 1) return mood;
  return acted ? `${mood}: ${share(factor)} of the size` : `${mood}: advised ${share(factor)} of the size, not taken`;
}

const reasonsOf = (deal) => [
  [
    deal.by === "signal" ? "Signal" : "Forced by",
    deal.by === "signal" ? deal.signal : `${FORCES[deal.by]} (${deal.signal})`,
  ],
  ["Size", sizeText(deal)],
  ["Moved", deal.stake?.low && `${dollars(deal.stake.usd)} and ${figure(deal.stake.coins)} ${deal.stake.asset}`],
  ["Limit", deal.limit],
  ...deal.rules.map(ruleRow),
  ["Mood", moodText(deal)],
  ["Noticed", deal.probes.join("; ")],
  ["Thinking", TIERS[deal.tier]],
  ["Thought", deal.thought],
  [
    "Market",
    Object.entries(deal.features)
      .map(([name, value]) => `${name}=${value.toFixed ? figure(value) : value}`)
      .join(", "),
  ],
  ...deal.similar.map((episode) => ["Earlier", episode]),
  ["Venue", deal.order_detail],
  ...deal.endings
    .slice(0, ENDINGS_SHOWN)
    .map((end) => [
      "Ended",
      `${when(end.time)} at ${figure(end.price)} (${end.reason}): ${signedDollars(end.pnl_usd)}`,
    ]),
  ["Record", `${deal.order_id ?? deal.golem_id}, tick ${deal.tick}`],
];

/** What was done, its tone, and its size. */
function didOf({ stake, side, ...deal }) {
  if (stake) return [...STAKES[side], stake.low ? `${figure(stake.low)} to ${figure(stake.high)}` : dollars(stake.usd)];
  if (deal.fill_price !== null) {
    const size = `${figure(deal.filled_size)} at ${figure(deal.fill_price)}`;
    return side === "buy" ? ["Bought", "golem", size] : ["Sold", "clay", size];
  }
  const wish = deal.wanted_usd ? `A ${side in STAKES ? "stake" : "buy"} of ${dollars(deal.wanted_usd)}` : "";
  return [capital(deal.outcome), "warn", wish];
}

function Deal({ deal }) {
  const [verb, tone, size] = didOf(deal);
  const result = deal.endings.length > 0 ? deal.endings.reduce((sum, end) => sum + end.pnl_usd, 0) : deal.stake?.pnl;
  const hindrance = deal.rules.find((rule) => rule.standing === "acted")?.sentence ?? deal.limit;
  return html`
    <details class="deal">
      <summary>
        <time class="soft">${when(deal.time)}</time>
        <span><${Badge} tone=${tone}>${verb}<//></span>
        <span class="size figure">${size}</span>
        <span class="reason">${capital(deal.signal ?? "")} ${hindrance && html`
          <span class="soft">· ${hindrance}</span>`}</span>
        <b class="result">${result != null && html`<${Profit} usd=${result} />`}</b>
      </summary>
      <${Facts} rows=${reasonsOf(deal)} />
    </details>`;
}

export const Trades = ({ name }) => html`
  <${Card} title="Trades, and why" aside=${html`
    <span class="soft small">Open a row for all that went into it. A buy's result is what its sale brought, after fees.</span>`}>
    <${Paged} route="/decisions" query=${{ golem_id: name }} noun="decision" empty=${html`
      <${Empty}>It has had no signal to act on.<//>`}>
      ${(deals) => html`
        <div class="ruled">
          <div class="deal-head soft small" aria-hidden="true">
            <span>Time</span><span>Did</span><span>Size and price</span><span>Why</span>
              <span class="result">Result</span>
          </div>
          ${deals.map((deal) => html`<${Deal} key="${deal.golem_id} ${deal.tick} ${deal.order_id}" deal=${deal} />`)}
        </div>`}
    <//>
  <//>`;
