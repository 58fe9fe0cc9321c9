// The Grimoire: everything a Golem remembers, searchable.
import { capital, share, spaced, when } from "../format.js";
import { Card, Empty, Meter, Standing } from "../parts/basics.js";
import { Evidence } from "../parts/evidence.js";
import { Choices, Form } from "../parts/forms.js";
import { Paged } from "../parts/paged.js";
import { html, useState } from "../view.js";

const KINDS = {
  All: null,
  Rules: "heuristic",
  Warnings: "warning",
  Insights: "insight",
  "Causal links": "causal_link",
  Parameters: "strategy_fragment",
};

const Entry = ({ entry }) => html`
  <li class="rule">
    <div>
      <p>${entry.content}</p>
      <p class="small soft">
        ${`${capital(spaced(entry.type))} · from ${entry.source_golem}, ${when(entry.created_at)} · `}
        ${`${entry.confirmed} for, ${entry.contradicted} against · ${entry.id}`}
      </p>
    </div>
    ${
      entry.evidence
        ? html`<${Evidence} value=${entry.evidence.e} trials=${entry.evidence.trials} status=${entry.status} />`
        : html`<div class="evidence"><p class="small">Confidence ${share(entry.confidence)}</p>
          <${Meter} part=${entry.confidence} tone="hold" /></div>`
    }
    <${Standing} status=${entry.status} />
  </li>`;

export function Memory({ name, detail }) {
  const [[kind, choose], [q, search], [ended, showEnded]] = [useState("All"), useState(""), useState(false)];
  const query = { golem_id: detail ?? name, type: KINDS[kind], q, ended };
  const none = html`
    <${Empty}>${q || kind !== "All" ? "Nothing that it remembers matches." : "It remembers nothing yet."}<//>`;
  return html`
    <${Card} title="Memory" aside=${html`<span class="soft small">Its Grimoire, the best proved first</span>`}>
      <${Form} class="row" role="search" submit=${({ words }) => search(words)}>
        <input class="grow" name="words" type="search" maxlength="200" aria-label="Words to look for"
          placeholder="Words to look for" />
        <button>Search</button>
      <//>
      <div class="spread">
        <${Choices} label="Kind" among=${Object.keys(KINDS)} chosen=${kind} choose=${choose} />
        <label class="tick">
          <input type="checkbox"
          onChange=${(event) => showEnded(event.target.checked)} />Refuted and expired too</label>
      </div>
      <${Paged} key=${JSON.stringify(query)} route="/grimoire" query=${query} noun="item" empty=${none}>
        ${(entries) => html`<ul class="ruled">${entries.map((entry) => html`<${Entry} entry=${entry} />`)}</ul>`}
      <//>
    <//>`;
}
