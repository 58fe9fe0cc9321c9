// What kind of Golem this is. Nobody should take paper for money, or made-up prices for a market.
import { share } from "../format.js";
import { html } from "../view.js";
import { Badge } from "./basics.js";

function timing({ replay, progress, ended }) {
  if (!replay) return "In real time";
  return progress === null || ended ? "Replay" : `Replay, ${share(progress)} through`;
}

export const Labels = ({ golem }) => html`
  <${Badge}>Paper trading<//>
  ${golem.made_up && html`<${Badge} tone="warn">Made-up prices<//>`}
  <${Badge}>${timing(golem)}<//>`;
