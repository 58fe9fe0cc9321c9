// What kind of Golem this is. Nobody should take paper for money, or made-up prices for a market.
import { share } from "../format.js";
import { html } from "../view.js";
import { Badge, Lifecycle } from "./basics.js";

function timing({ replay, progress, ended }) {
  if (!replay) return "In real time";
  return progress === null || ended ? "Replay" : `Replay, ${share(progress)} through`;
}

/** With no worker, "Active" would be a false comfort. */
export const State = ({ golem }) => html`
  <${Lifecycle} stage=${golem.worker_running || golem.lifecycle === "dead" ? golem.lifecycle : "unattended"} />`;

export const isReal = ({ mode }) => mode === "live";
export const onChain = ({ mode }) => ["live", "testnet", "devnet"].includes(mode);

function Money({ golem }) {
  if (isReal(golem)) return html`<span class="badge real">REAL MONEY on ${golem.network}</span>`;
  return html`<${Badge}>${onChain(golem) ? `Play money on ${golem.network}` : "Paper trading"}<//>`;
}

export const Labels = ({ golem }) => html`
  <${Money} golem=${golem} />
  ${golem.made_up && html`<${Badge} tone="warn">Made-up prices<//>`}
  <${Badge}>${timing(golem)}<//>`;
