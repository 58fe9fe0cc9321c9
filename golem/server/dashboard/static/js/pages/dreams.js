// The dream journal, and what has become of each dream's ideas.
import { capital, count, share, spaced, when } from "../format.js";
import { Badge, Card, Empty, Points, Standing } from "../parts/basics.js";
import { Evidence } from "../parts/evidence.js";
import { Paged } from "../parts/paged.js";
import { html } from "../view.js";

const threat = (each) =>
  `${capital(each.description)}: ${share(each.impact_severity)} of capital lost${each.is_gap ? ", past the limit" : ""}.`;

function Dream({ dream }) {
  const parts = [
    ["On its mind", dream.residue.map((each) => each.description)],
    ["The model's account", dream.narrative ? [dream.narrative, ...dream.links] : dream.links],
    ["Threats it rehearsed", dream.rehearsals.map(threat)],
    ["Half-formed ideas", dream.fragments.map((each) => each.content)],
  ].filter(([, lines]) => lines.length);
  const aside = html`
    <span class="row soft small">
      ${dream.state !== "finished" && html`<${Badge} tone="dream">${dream.interrupted ? `Cut short: ${dream.interrupted}` : "Under way"}<//>`}
      ${when(dream.time)} · ${spaced(dream.trigger)} · ${count(dream.episodes_replayed, "episode")} replayed
    </span>`;
  return html`
    <${Card} title="Dream ${dream.cycle}" aside=${aside}>
      ${dream.voice && html`<blockquote class="voice">“${dream.voice}”</blockquote>`}
      <p class="soft">${dream.story}</p>
      ${dream.hypotheses.length > 0 && html`
        <ul class="ruled">
          ${dream.hypotheses.map((idea) => html`
            <li class="rule">
              <p>${idea.sentence}</p>
              <${Evidence} value=${idea.evidence} trials=${idea.trials} status=${idea.status} />
              <${Standing} status=${idea.status} />
            </li>`)}
        </ul>`}
      ${parts.length > 0 && html`
        <details>
          <summary>The whole dream</summary>
          <div class="stack unfolded">${parts.map(([title, lines]) => html`<div><h3>${title}</h3><${Points} lines=${lines} /></div>`)}</div>
        </details>`}
    <//>`;
}

const none = html`
  <${Empty} title="No dreams yet">With learning on, it sleeps now and then, replays its trades, and wakes with rules to try.<//>`;

export const Dreams = ({ name, detail }) => html`
  <${Paged} route="/dreams" query=${{ golem_id: detail ?? name, limit: 10 }} noun="dream" empty=${none}>
    ${(dreams) => dreams.map((dream) => html`<${Dream} key=${dream.cycle} dream=${dream} />`)}
  <//>`;
