// The dream journal, and what has become of each dream's ideas.
import { capital, share, spaced, when } from "../format.js";
import { Empty, Points, Standing } from "../parts/basics.js";
import { Evidence } from "../parts/evidence.js";
import { Paged } from "../parts/paged.js";
import { html } from "../view.js";

const threat = (each) =>
  `${capital(each.description)}: ${share(each.impact_severity)} of capital lost` +
  (each.is_gap ? ", past the limit." : ".");

// The lit part of a moon for each of a dream's five phases, from falling asleep to waking.
const MOONS = [
  [1, 5, 0],
  [1, 2, 1],
  [1, 9, 1],
  [0, 2, 0],
  [0, 5, 1],
].map(([limb, width, bulge]) => `M0 -9A9 9 0 0 ${limb} 0 9A${width} 9 0 0 ${bulge} 0 -9`);

const Moons = ({ done }) => html`
  <svg class="moons" viewBox="-10 -10 132 20" role="img" aria-label="${done} of ${MOONS.length} phases">
    ${MOONS.map((lit, at) => html`<g transform="translate(${28 * at})"><circle r="9" />${at < done && html`
      <path d=${lit} />`}</g>`)}
  </svg>`;

function Dream({ dream }) {
  const parts = [
    ["On its mind", dream.residue.map((each) => each.description)],
    ["The model's account", dream.narrative ? [dream.narrative, ...dream.links] : dream.links],
    ["Threats it rehearsed", dream.rehearsals.map(threat)],
    ["Half-formed ideas", dream.fragments.map((each) => each.content)],
  ].filter(([, lines]) => lines.length);
  return html`
    <section class="card dream" aria-label="Dream ${dream.cycle}">
      <div class="night stack tight">
        <${Moons} done=${dream.steps_done.length} />
        <h2>Dream ${dream.cycle}</h2>
        <p class="soft small">${when(dream.time)}<br />${capital(spaced(dream.trigger))}</p>
        ${dream.state !== "finished" && html`
          <p class="small">${dream.interrupted ? `Cut short: ${dream.interrupted}` : "Under way"}</p>`}
      </div>
      <div class="stack">
        ${dream.voice && html`<blockquote class="voice">“${dream.voice}”</blockquote>`}
        <p class="soft">${dream.story}</p>
        ${
          dream.hypotheses.length > 0 &&
          html`
          <ul class="ruled">
            ${dream.hypotheses.map(
              (idea) => html`
              <li class="rule">
                <p>${idea.sentence}</p>
                <${Evidence} value=${idea.evidence} trials=${idea.trials} status=${idea.status} />
                <${Standing} status=${idea.status} />
              </li>`,
            )}
          </ul>`
        }
        ${
          parts.length > 0 &&
          html`
          <details>
            <summary>The whole dream</summary>
            <div class="stack unfolded">${parts.map(([title, lines]) => html`
              <div><h3>${title}</h3><${Points} lines=${lines} /></div>`)}</div>
          </details>`
        }
      </div>
    </section>`;
}

const none = html`
  <${Empty} title="No dreams yet">With learning on, it sleeps now and then, replays its trades, and wakes with rules to try.<//>`;

export const Dreams = ({ name, detail }) => html`
  <${Paged} route="/dreams" query=${{ golem_id: detail ?? name, limit: 10 }} noun="dream" empty=${none}>
    ${(dreams) => dreams.map((dream) => html`<${Dream} key=${dream.cycle} dream=${dream} />`)}
  <//>`;
