// The generations, newest first: how each lived and died, and what it kept of its parent.
import { link } from "../address.js";
import { capital, count, dollars, share, spaced, when, whole } from "../format.js";
import { Card, Figure, Lifecycle, Points, Profit } from "../parts/basics.js";
import { Paged } from "../parts/paged.js";
import { html } from "../view.js";

function Traits({ verb, traits }) {
  if (!traits.length) return null;
  return html`
    <details>
      <summary>${verb} ${count(traits.length, "belief")}</summary>
      <${Points} lines=${traits.map((trait) => html`${trait.content} <span
        class="soft small">${spaced(trait.standing)}</span>`)} />
    </details>`;
}

function Member({ member: { life, cause_words: cause, has_testament: wrote, inheritance }, name }) {
  const to = (page) => link("golem", name, page, life.id);
  const span = cause
    ? `${when(life.born)} to ${when(life.died ?? life.born)}. ${capital(cause)}.`
    : `Born ${when(life.born)}.`;
  return html`
    <li>
      <span class="seal ${life.lifecycle === "dead" ? "" : "living"}"
        aria-hidden="true">${life.id.split("-g").at(-1)}</span>
      <${Card} title=${life.id} aside=${html`<${Lifecycle} stage=${life.lifecycle} />`}>
        <p class="soft">${span} ${inheritance.parent && `Heir of ${inheritance.parent}.`}</p>
        <dl class="figures">
          <${Figure} label="Profit"><${Profit} usd=${life.pnl} /><//>
          <${Figure} label="Ticks">${whole(life.ticks)}<//>
          <${Figure} label="Credit spent">${dollars(life.credit_spent)}<//>
          <${Figure} label="Best forecasts">${share(life.peak_fitness)}<//>
          <${Figure} label="Dreams">${whole(life.dreams)}<//>
          <${Figure} label="Rules proved">${whole(life.promoted)}<//>
        </dl>
        <div>
          <${Traits} verb="Kept" traits=${inheritance.kept} />
          <${Traits} verb="Dropped" traits=${inheritance.dropped} />
          <${Traits} verb="Added" traits=${inheritance.added} />
          ${inheritance.anti_copying && html`<p class="soft unfolded">${inheritance.anti_copying.words}</p>`}
        </div>
        <div class="row">
          ${wrote && html`<a class="button primary" href=${to("testament")}>Testament</a>`}
          ${["Playbook", "Memory", "Dreams"].map((page) => html`
            <a class="button" href=${to(page.toLowerCase())}>${page}</a>`)}
        </div>
      <//>
    </li>`;
}

export const Lineage = ({ golem: { name } }) => html`
  <div class="stack narrow">
    <${Paged} route="/lineage" query=${{ golem_id: name, limit: 10 }} noun="generation">
      ${(members) => html`<ol class="generations">${members.map((each) => html`
        <${Member} key=${each.life.id} member=${each} name=${name} />`)}</ol>`}
    <//>
  </div>`;
