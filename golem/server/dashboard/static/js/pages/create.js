// Founding a lineage from a template or a prompt. Nothing starts until its plan has been read and confirmed.
import { go } from "../address.js";
import { call, requestId } from "../api.js";
import { capital, spaced } from "../format.js";
import { ONCE, useAction, useRoute } from "../loading.js";
import { Card, Empty, Facts, Failure, Loaded, Notice } from "../parts/basics.js";
import { Choices, Dialog, Field, Form } from "../parts/forms.js";
import { mayCommand } from "../session.js";
import { html, useState } from "../view.js";

const DRAFTING_MS = 120_000; // a language model may be reading the prompt
const WAYS = ["From a template", "From a prompt"];
const NUMBERS = ["capital", "credit", "pace"];
const PARAMETER = "parameter:";
const LEARNING = [
  ["", "Proved rules may act"],
  ["advise", "Rules only advise"],
  ["off", "Off"],
];

/** An empty field is left out, so that the server's default, or what the prompt says, holds. */
function wishOf(values, template) {
  const given = Object.entries(values).filter(([, text]) => text.trim());
  const wish = Object.fromEntries(
    given
      .filter(([name]) => !name.startsWith(PARAMETER))
      .map(([name, text]) => [name, NUMBERS.includes(name) ? Number(text) : text.trim()]),
  );
  if (!template) return wish;
  const read = { int: Number, float: Number, bool: (text) => text === "true", text: String };
  const set = template.parameters.filter(({ name }) => values[PARAMETER + name]);
  return {
    ...wish,
    template_params: Object.fromEntries(set.map(({ name, type }) => [name, read[type](values[PARAMETER + name])])),
  };
}

function Parameter({ parameter: { name, type, default: usual, low, high } }) {
  const isShare = /_(pct|apy|utilization|per_protocol|apy_threshold)$/.test(name);
  const label = capital(spaced(name.replace(/_pct$/, "")).replace(/\b(il|apy|lp)\b/g, (short) => short.toUpperCase()));
  const common = { label, name: PARAMETER + name, hint: isShare ? "A share: 0.1 is 10%." : undefined };
  if (type === "bool")
    return html`<${Field} ...${common} options=${[
      ["", usual ? "Yes" : "No"],
      [String(!usual), usual ? "No" : "Yes"],
    ]} />`;
  const numeric = type !== "text" && { type: "number", step: type === "int" ? 1 : "any", min: low, max: high };
  return html`<${Field} ...${common} ...${numeric} placeholder=${usual} />`;
}

const Templates = ({ templates, chosen, choose }) => html`
  <div class="fields" role="radiogroup" aria-label="Template">
    ${templates.map(
      (each) => html`
      <label class="tick option">
        <input type="radio" name="template_id" value=${each.id} checked=${each === chosen}
          onChange=${() => choose(each)} />
        <span><b>${each.id}</b><small>${each.summary}</small></span>
      </label>`,
    )}
  </div>
  <div class="fields" key=${chosen.id}>${chosen.parameters.map((each) => html`
    <${Parameter} parameter=${each} />`)}</div>`;

const Prompt = ({ examples }) => html`
  <${Field} label="What should it do?" name="prompt" rows="3" required
    hint="It is turned into a template and limits, which you confirm." />
  <div class="stack tight">
    ${examples.map(
      (example) => html`
      <button type="button" class="example"
        onClick=${({ target }) => (target.form.elements.prompt.value = example)}>${example}</button>`,
    )}
  </div>`;

function Plan({ plan, wish, id, close }) {
  const { busy, error, run } = useAction();
  async function found() {
    const made = await call(
      "POST",
      "/golems",
      { ...wish, name: plan.name, fingerprint: plan.fingerprint, request_id: id },
      DRAFTING_MS,
    );
    go("golem", made.name);
  }
  return html`
    <${Dialog} title="The plan for ${plan.name}" wide close=${close}>
      <p class="voice" tabindex="-1" autofocus>${plan.words.join(" ")}</p>
      ${plan.cautions.map((caution) => html`<${Notice}>${caution}<//>`)}
      <div class="small"><${Facts} rows=${plan.facts.map(({ label, text }) => [label, text])} /></div>
      <details><summary class="small soft">As a manifest</summary><pre>${plan.manifest}</pre></details>
      <${Failure} error=${error} />
      <div class="row">
        <button class="primary" onClick=${() => run(found)}>${busy ? "Creating…" : "Bring it to life"}</button>
        <button onClick=${close}>Change something</button>
      </div>
    <//>`;
}

function Founding({ offer: { templates, markets, example_prompts: examples } }) {
  const [way, chooseWay] = useState(WAYS[0]);
  const [template, choose] = useState(templates.find((each) => each.is_default));
  const [market, setMarket] = useState(null);
  const [proposal, propose] = useState(null);
  const { busy, error, run } = useAction();
  const prompted = way === WAYS[1];
  async function preview(values) {
    const wish = wishOf(values, !prompted && template);
    propose({ wish, id: requestId(), plan: await call("POST", "/golems/preview", wish, DRAFTING_MS) });
  }
  const replayOnly = !prompted && template.needs_replay;
  const places = [
    ["", "The usual: made-up prices"],
    ...markets.filter(({ live }) => !(live && replayOnly)).map(({ id, title }) => [id, title]),
  ];
  return html`
    <${Form} submit=${(values) => run(() => preview(values))}>
      <${Card} title="Strategy" aside=${html`
        <${Choices} label="How" among=${WAYS} chosen=${way} choose=${chooseWay} />`}>
        ${prompted ? html`<${Prompt} examples=${examples} />` : html`
          <${Templates} templates=${templates} chosen=${template} choose=${choose} />`}
      <//>
      <${Card} title="Its life">
        <div class="fields">
          <${Field} label="Name" name="name" autocapitalize="none" hint="Left empty, one is chosen." />
          <${Field} label="Market" name="market" options=${places}
            hint=${replayOnly ? "On paper, at made-up rates and fees." : "Every trade is on paper."}
            onChange=${(event) => setMarket(markets.find(({ id }) => id === event.target.value))} />
          <${Field} label="Capital" name="capital" type="number" min="1" step="any"
            placeholder=${prompted ? "" : template.capital_usd} hint="Paper dollars to trade with." />
          <${Field} label="Credit" name="credit" type="number" min="0" step="any"
            hint="Dollars to live on. It dies when they run out." />
          <${Field} label="Learning" name="learning" options=${LEARNING} />
          ${
            (!market?.live || replayOnly) &&
            html`
            <${Field} label="Pace" name="pace" type="number" min="0" step="any" placeholder=${market?.pace}
              hint="Candles a second. 0 is as fast as it can." />`
          }
        </div>
      <//>
      <p class="soft small">A chain, and real money, are chosen at the terminal: <code>golem create --venue chain</code></p>
      <${Failure} error=${error} />
      <div><button class="primary">${busy ? "Working it out…" : "See the plan"}</button></div>
    <//>
    ${proposal && html`<${Plan} ...${proposal} close=${() => propose(null)} />`}`;
}

export function Create() {
  const offer = useRoute(mayCommand() && "/templates", {}, ONCE);
  if (!mayCommand())
    return html`<${Empty} title="This token only reads">Sign in with the owner's token to create a Golem.<//>`;
  return html`
    <div class="stack narrow">
      <div class="heading"><h1>A new Golem</h1></div>
      <${Loaded} from=${offer}>${(data) => html`<${Founding} offer=${data} />`}<//>
    </div>`;
}
