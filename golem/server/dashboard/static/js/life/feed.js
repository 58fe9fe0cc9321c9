// What is happening, in words. A replay trades faster than anyone reads, so the news keeps only the last few trades.
import { link } from "../address.js";
import { toneOf, when } from "../format.js";
import { useRoute } from "../loading.js";
import { Card, Empty, Loaded } from "../parts/basics.js";
import { Choices } from "../parts/forms.js";
import { streaming } from "../stream.js";
import { html, useState } from "../view.js";

const NEWS = [
  "lifecycle.created",
  "lifecycle.provisioning",
  "death",
  "mortality",
  "vitality.phase_change",
  "dream.end",
  "grimoire.heuristic",
  "grimoire.warning",
  "grimoire.strategy_fragment",
  "owner.command",
  "owner.alert",
  "tx.reverted",
  "tx.replaced",
  "tx.reorged",
];
const DEALS = "performance.trade,performance.stake";
const VIEWS = {
  News: { types: NEWS.join(), limit: 40 },
  Trades: { types: `${DEALS},performance.stop_loss,permit.blocked,tx.confirmed`, limit: 40 },
  All: { detail: "mind", limit: 60 },
};
const TRADES_AMONG_NEWS = 3;
const TONES = {
  lifecycle: "golem",
  death: "clay",
  mortality: "warn",
  vitality: "warn",
  dream: "dream",
  grimoire: "fitness",
  owner: "golem",
  tx: "credit",
};

const generation = (line) => Number(line.golem_id.split("-g").at(-1));
const newestFirst = (one, other) => generation(other) - generation(one) || other.sequence - one.sequence;

function Line({ line: { type, words, timestamp, golem_id: id, payload }, name }) {
  const tone = DEALS.includes(type) ? toneOf(payload.pnl) : TONES[type.split(".")[0]];
  const wrote = type === "death.completed" && payload.cause !== "provisioning_failed";
  return html`
    <li data-tone=${tone}>
      <time>${when(timestamp)} · ${id}</time>
      ${words} ${wrote && html`<a href=${link("golem", name, "testament", id)}>Testament</a>`}
    </li>`;
}

export function Feed({ name }) {
  const [view, choose] = useState("News");
  const told = useRoute("/logs", { golem_id: name, ...VIEWS[view] });
  const trades = useRoute(view === "News" && "/logs", {
    golem_id: name,
    types: DEALS,
    limit: TRADES_AMONG_NEWS,
  });
  const aside = html`<${Choices} label="What to tell" among=${Object.keys(VIEWS)} chosen=${view} choose=${choose} />`;
  const live = streaming.use();
  function list({ items }) {
    const lines = [...items, ...(trades.data?.items ?? [])]
      .filter((line) => line.payload.move !== "noted")
      .sort(newestFirst);
    if (!lines.length) return html`<${Empty}>Nothing has happened yet.<//>`;
    return html`
      <ol class="feed" tabindex="0" aria-label="Newest first">
        ${lines.map((line) => html`<${Line} key="${line.golem_id} ${line.sequence}" line=${line} name=${name} />`)}
      </ol>`;
  }
  return html`
    <${Card} title="What is happening" kind="grow" aside=${aside}>
      ${!live && told.data && html`
        <p class="small warn">The live stream is not connected. It looks every few seconds instead.</p>`}
      <${Loaded} from=${told}>${list}<//>
    <//>`;
}
