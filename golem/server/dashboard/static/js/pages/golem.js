// The frame around one lineage's pages: who it is, what is wrong, the owner's controls, and any death.
import { link } from "../address.js";
import { when, whole } from "../format.js";
import { Answer, Commands, useOrders } from "../life/commands.js";
import { Thanatopsis } from "../life/thanatopsis.js";
import { useRoute } from "../loading.js";
import { Empty, Loaded, Notice } from "../parts/basics.js";
import { Labels, State } from "../parts/labels.js";
import { mayCommand } from "../session.js";
import { useStream } from "../stream.js";
import { html, useState } from "../view.js";
import { Dreams } from "./dreams.js";
import { Lineage } from "./lineage.js";
import { Live } from "./live.js";
import { Memory } from "./memory.js";
import { Playbook } from "./playbook.js";
import { Testament } from "./testament.js";
import { Trades } from "./trades.js";

const TABS = {
  "": "Live",
  trades: "Trades",
  playbook: "Playbook",
  memory: "Memory",
  dreams: "Dreams",
  lineage: "Lineage",
};
const PAGES = {
  "": Live,
  trades: Trades,
  playbook: Playbook,
  memory: Memory,
  dreams: Dreams,
  lineage: Lineage,
  testament: Testament,
};

/** A successor takes over within a moment, so a death seen from this page stays up until it is dismissed. */
function Death({ golem, mournedFrom, dismiss }) {
  if (golem.cause) return html`<${Thanatopsis} key=${golem.golem_id} golemId=${golem.golem_id} name=${golem.name} />`;
  if (golem.generation <= mournedFrom) return null;
  const last = `${golem.name}-g${golem.generation - 1}`;
  return html`<${Thanatopsis} key=${last} golemId=${last} name=${golem.name} dismiss=${dismiss} />`;
}

function Frame({ golem, name, tab, detail }) {
  const orders = useOrders(golem.name);
  const [mournedFrom, mourn] = useState(golem.generation);
  useStream(golem.name);
  const Page = Object.hasOwn(PAGES, tab) ? PAGES[tab] : () => html`<${Empty} title="No such page" />`;
  const current = tab === "testament" ? "lineage" : tab;
  const temporal = /^https?:/.test(golem.workflow_url ?? "") && golem.workflow_url;
  return html`
    <div class="heading">
      <div class="stack tight">
        <div class="row titled"><h1>${golem.name}</h1><${State} golem=${golem} />
          <${Labels} golem=${golem} /></div>
        <p class="soft small">
          ${`Generation ${golem.generation} · ${golem.strategy} on ${golem.asset}`}
          ${` · tick ${whole(golem.tick)} · ${when(golem.timestamp)}`}
          ${temporal && html` · <a href=${temporal} target="_blank" rel="noreferrer">Workflow in Temporal</a>`}
        </p>
      </div>
      ${mayCommand() && !golem.ended && html`<${Commands} golem=${golem} orders=${orders} />`}
    </div>
    <nav class="tabs" aria-label=${golem.name}>
      ${Object.entries(TABS).map(
        ([key, words]) => html`
        <a href=${link("golem", golem.name, key)} aria-current=${key === current ? "page" : undefined}>${words}</a>`,
      )}
    </nav>
    ${golem.alarms.map((alarm) => html`<${Notice} key=${alarm}>${alarm}<//>`)}
    ${tab === "" && html`
      <${Death} golem=${golem} mournedFrom=${mournedFrom} dismiss=${() => mourn(golem.generation)} />`}
    ${detail && tab !== "testament" && html`
      <p class="soft">You are reading <b>${detail}</b>. <a
      href=${link("golem", golem.name, tab)}>Show the newest Golem's</a></p>`}
    <${Page} key="${tab} ${detail}" name=${name} detail=${detail} golem=${golem} orders=${mayCommand() && orders} />
    <${Answer} orders=${orders} />`;
}

export function Golem(props) {
  const status = useRoute("/status", { golem_id: props.name }, { restMs: 1500 });
  return html`<${Loaded} from=${status}>${({ golem }) => html`<${Frame} golem=${golem} ...${props} />`}<//>`;
}
