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

export const Labels = ({ golem }) => html`
  <${Badge}>Paper trading<//>
  ${golem.made_up && html`<${Badge} tone="warn">Made-up prices<//>`}
  <${Badge}>${timing(golem)}<//>`;
