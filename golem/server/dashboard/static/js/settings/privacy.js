// A lineage's ten privacy settings. Each is saved as it is changed.
import { call, pathOf } from "../api.js";
import { ONCE, useRoute } from "../loading.js";
import { Card, Failure, Loaded } from "../parts/basics.js";
import { Field } from "../parts/forms.js";
import { mayCommand } from "../session.js";
import { html, useState } from "../view.js";

const SWITCHES = [
  ["publish_performance", "Show its performance", "When off, it is not ranked either"],
  ["publish_trade_count", "Show how often it trades"],
  ["publish_win_rate", "Show its win rate"],
  ["publish_strategy_metadata", "Show its kind of strategy"],
  ["publish_strategy_detail", "Show its template and numbers"],
  ["public_events_enabled", "Offer a public stream of events"],
  ["leaderboard_opt_out", "Keep it off the leaderboard"],
  ["leaderboard_anonymous", "Rank it under a pseudonym"],
  ["clade_sharing_enabled", "Share what it learns with other Golems", "Only if it has joined a clade"],
];

function Switches({ name, stored }) {
  const [{ values, error, saved }, set] = useState({ values: stored });
  function change(key, value) {
    const put = (to, rest) => set((old) => ({ values: { ...old.values, [key]: to }, ...rest }));
    put(value);
    call("PATCH", pathOf("/privacy", { golem_id: name }), { [key]: value }).then(
      () => put(value, { saved: true }),
      (refusal) => put(values[key], { error: refusal }),
    );
  }
  const setThreshold = ({ target }) =>
    target.reportValidity() && change("clade_sharing_threshold", target.value ? Number(target.value) : null);
  return html`
    <div class="halves">
      ${SWITCHES.map(
        ([key, words, hint]) => html`
        <label class="tick">
          <input type="checkbox" checked=${values[key]} disabled=${!mayCommand()}
            onChange=${(event) => change(key, event.target.checked)} />
          <span>${words}${hint && html`<small>${hint}</small>`}</span>
        </label>`,
      )}
      <${Field} label="Confidence needed to share an insight" type="number" min="0" max="1" step="any"
        disabled=${!mayCommand()}
        initial=${stored.clade_sharing_threshold} placeholder="From 0.6, moving with its vitality"
          onChange=${setThreshold} />
    </div>
    <${Failure} error=${error} />
    <p class="small gain" role="status">${saved && "Saved."}</p>`;
}

export function Privacy() {
  const fleet = useRoute("/golems", { limit: 100 }, ONCE);
  const names = fleet.data?.items.map((golem) => golem.name) ?? [];
  const [picked, pick] = useState(null);
  const name = picked ?? names[0];
  const privacy = useRoute(name && "/privacy", { golem_id: name }, ONCE);
  const aside =
    name &&
    html`
    <select aria-label="Lineage" onChange=${(event) => pick(event.target.value)}>${names.map((each) => html`
      <option>${each}</option>`)}</select>`;
  return html`
    <${Card} title="Privacy" aside=${aside}>
      <p class="soft">What someone who reaches this server without a token may see. Positions, memory and playbook are never public.</p>
      ${
        fleet.data && !name
          ? html`<p>Each lineage has its own settings, and there is none yet.</p>`
          : html`<${Loaded} from=${name ? privacy : fleet}>${(stored) => html`
            <${Switches} key=${name} name=${name} stored=${stored} />`}<//>`
      }
    <//>`;
}
