// The PLAYBOOK: the owner's mandate, and every learned rule with its evidence.
import { share, signedDollars, spaced, whole } from "../format.js";
import { useRoute } from "../loading.js";
import { Badge, Card, Facts, Loaded, Profit, Standing } from "../parts/basics.js";
import { Evidence } from "../parts/evidence.js";
import { html } from "../view.js";
import { limitsText, settingsText } from "../words.js";

const LEARNING = {
  act: "A rule is tried in shadow, on outcomes that come after it was written, and acts once it has proved itself.",
  advise: "Learning only advises: a rule that has proved itself acts after you approve it.",
  off: "Learning is off, so it has no rules: your strategy and limits alone decide.",
};
const SOURCES = { miner: "Mined by", dream: "Dreamed by", model: "Proposed by the model to", clade: "Shared by" };
const STANDINGS = { acted: ["Acts", "clay"], advice: ["Advice", "warn"], disabled: ["Disabled by you", "warn"] };
const SHELVES = [
  ["active_rules", "Rules that change trades", "No rule that sizes entries has proved itself."],
  ["parameter_rules", "Rules that set parameters"],
  ["guards", "Guards, which act unproven"],
  ["forecasts", "Proved forecasts"],
  ["on_trial", "On trial", "Nothing is on trial."],
  ["inherited", "Inherited, and on trial again"],
  ["refuted", "Refuted"],
];

function Rule({ rule, orders }) {
  const [standing, tone] = STANDINGS[rule.standing] ?? [];
  const gain = rule.is_forecast ? `${rule.gain > 0 ? "+" : ""}${whole(rule.gain)} hits` : signedDollars(rule.gain);
  const verb = ["advice", "disabled"].includes(rule.standing) ? "Approve" : "Disable";
  return html`
    <li class="rule">
      <div class="stack tight">
        <p class="voice">${rule.sentence}</p>
        <p class="row small soft">
          <${Standing} status=${rule.status} />${standing && html`<${Badge} tone=${tone}>${standing}<//>`}
          <span>${rule.trials > 0 && `${gain} on paper · `}${SOURCES[rule.source]} ${rule.source_golem} · ${rule.id}</span>
        </p>
        ${rule.note && html`<p class="small soft">The reason given, which decides nothing: “${rule.note}”</p>`}
      </div>
      <${Evidence} value=${rule.evidence} trials=${rule.trials} status=${rule.status} />
      <div>
        ${
          orders &&
          rule.standing &&
          html`
          <button class="small" aria-label="${verb} ${rule.id}"
            onClick=${() => orders.give(verb.toLowerCase(), { entry_id: rule.id })}>
            ${verb}
          </button>`
        }
      </div>
    </li>`;
}

function Book({ book, orders }) {
  const { mandate } = book;
  const rows = [
    ["Strategy", `${mandate.strategy} ${settingsText(mandate.parameters)}`],
    ["Its rules set", settingsText(book.adjusted)],
    ["Market", mandate.market],
    ["Limits", limitsText(mandate.limits)],
    ["Size", mandate.risk_scale !== 1 && `Buys at ${share(mandate.risk_scale)} size`],
    ["Buying", !mandate.buying && "Stopped"],
    ["Learning", LEARNING[book.learning]],
    [
      "Evidence",
      book.learning !== "off" && "It starts at 1. With no real edge, it reaches 400 at most once in 400 tries.",
    ],
  ];
  const shelf = ([key, title, none]) =>
    (book[key].length > 0 || none) &&
    html`
    <${Card} key=${key} title=${title} aside=${book[key].length === 0 && html`<span class="soft">${none}</span>`}>
      ${
        book[key].length > 0 &&
        html`
        <ul class="ruled">${book[key].map((rule) => html`
          <${Rule} key=${rule.id} rule=${rule} orders=${orders} />`)}</ul>`
      }
    <//>`;
  const regimes = book.pnl_by_regime.map((each) => [
    spaced(each.regime),
    html`<${Profit} usd=${each.pnl_usd} /> <span
      class="soft">${whole(each.wins)} of ${whole(each.trades)} gained</span>`,
  ]);
  return html`
    <${Card} title="Your mandate" aside=${html`
      <span class="soft small">Playbook of ${book.golem_id}, revision ${book.revision}</span>`}>
      <${Facts} rows=${rows} />
    <//>
    ${book.learning !== "off" && SHELVES.map(shelf)}
    ${regimes.length > 0 && html`<${Card} title="Profit by the market at entry"><${Facts} rows=${regimes} /><//>`}`;
}

export function Playbook({ name, detail, orders }) {
  const got = useRoute("/playbook", { golem_id: detail ?? name }, { restMs: 3000 });
  return html`<${Loaded} from=${got}>${(book) => html`
    <${Book} book=${book} orders=${book.lifecycle !== "dead" && orders} />`}<//>`;
}
