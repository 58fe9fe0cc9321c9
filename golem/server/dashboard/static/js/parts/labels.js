// What kind of Golem this is. Nobody should take paper for money, or made-up prices for a market.
import { share } from "../format.js";
import { html } from "../view.js";
import { Badge } from "./basics.js";

export const Labels = ({ golem }) => html`
  <${Badge}>Paper trading<//>
  ${golem.made_up && html`<${Badge} tone="warn">Made-up prices<//>`}
  <${Badge}>${golem.replay ? `Replay${golem.progress === null || golem.ended ? "" : `, ${share(golem.progress)} through`}` : "Live prices"}<//>`;
