// What a Golem left in writing.
import { capital, count, dollars, evidence, figure, whole, when } from "../format.js";
import { ONCE, useRoute } from "../loading.js";
import { Facts, Figure, Loaded, Points, Profit } from "../parts/basics.js";
import { html } from "../view.js";
import { CAUSES } from "../words.js";

const lesson = (each) =>
  `${each.content} (Evidence ${evidence(each.evidence)}: ${each.confirmed} for, ${each.contradicted} against.)`;

function landmark(each) {
  const [opened, closed] = each.stake ? ["opened a range", "closed it"] : ["bought", "sold"];
  const deal =
    each.stake === "lending"
      ? `lent from ${when(each.entry_time)} to ${when(each.exit_time)}`
      : `${opened} at ${figure(each.entry_price)} on ${when(each.entry_time)}, ${closed} at ${figure(each.exit_price)}`;
  return `${capital(each.which)}: ${deal}, for ${dollars(each.pnl_usd)}.`;
}

const sectionsOf = (will) => [
  ["What killed me", will.what_killed_me],
  ["What I learned", will.what_i_learned],
  ["What I got wrong", will.what_i_got_wrong],
  ["What confused me", will.what_confused_me],
  ["What I never tested", will.what_i_never_tested],
  ["What I would change", will.what_i_would_change],
  ["What I suspect", will.what_i_suspect],
  ["The strongest links I found", will.strongest_causal_edges],
  ["How I felt", will.emotional_topology],
  ["To my successor", will.successor_advice],
  ["Trades I remember", will.landmark_trades.map(landmark)],
  ["My most vivid moments", will.vivid_episodes.map((each) => `${when(each.time)}: ${each.text}`)],
  ["Beliefs that cost me", will.toxic_entries.map(lesson)],
  ["My final playbook", will.playbook.map(lesson)],
];

function settlementText(record) {
  if (record.positions_went_to === "successor") return `${record.positions_handed_over} handed to its successor`;
  const held = record.leftovers.map((left) => `; still held: ${left.size} ${left.asset} (${left.why})`).join("");
  return `${record.positions_closed} sold for ${dollars(record.usdc_recovered)}${held}`;
}

function Will({ will }) {
  const [life, sections] = [will.lifetime, sectionsOf(will)];
  const playGas = will.real_money ? 0 : will.gas_usd;
  const silent = sections.filter(([, lines]) => !lines.length).map(([title]) => title);
  return html`
    <article class="stack narrow" aria-label="Testament">
      <header class="night stack">
        <div>
          <h2>The testament of ${will.golem_id}</h2>
          <p class="soft">${when(life.born)} to ${when(life.died)}. ${capital(CAUSES[will.cause])}.</p>
        </div>
        ${will.last_words && html`<blockquote>“${will.last_words}”</blockquote>`}
        <dl class="figures">
          <${Figure} label="Profit" note="after ${dollars(life.fees_usd)} of fees"><${Profit} usd=${life.pnl_usd} /><//>
          <${Figure} label="Round trips" note="${whole(life.wins)} with a gain">${whole(life.trades)}<//>
          <${Figure} label="Credit spent"
            note="${dollars(life.real_cost_usd - playGas)} of it real">${dollars(life.credit_spent_usd)}<//>
          <${Figure} label="Lived">${count(life.ticks, "tick")}<//>
        </dl>
      </header>
      <div class="card stack testament">
        <${Facts} rows=${[
          ["In short", will.review],
          ["Positions", settlementText(will.settlement)],
          ["Gas", will.network !== "paper" && `${dollars(will.gas_usd)} on ${will.network}, not taken off the profit`],
          ["Verdict", will.anti_copying?.words],
        ]} />
        ${sections.map(([title, lines]) => lines.length > 0 && html`
          <section><h3>${title}</h3><${Points} lines=${lines} /></section>`)}
        <div class="soft small">
          ${silent.length > 0 && html`<p>Nothing to say under: ${silent.join("; ")}.</p>`}
          <p>Sealed with SHA-256 ${will.checksum}</p>
        </div>
      </div>
    </article>`;
}

export function Testament({ name, detail }) {
  const got = useRoute("/testament", { golem_id: detail ?? name }, ONCE);
  return html`<${Loaded} from=${got}>${(will) => html`<${Will} will=${will} />`}<//>`;
}
