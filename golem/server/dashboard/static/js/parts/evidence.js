// How far a rule has come towards its proof. Evidence multiplies, so the scale is logarithmic.
import { count, evidence } from "../format.js";
import { html } from "../view.js";
import { STATUSES } from "../words.js";
import { Meter } from "./basics.js";

const MARKS = [
  [1, "1"],
  [20, "20 validates"],
  [400, "400 proves"],
];
const [LEAST, MOST] = [0.1, 4000];
const along = (value) => Math.log(Math.max(value, LEAST) / LEAST) / Math.log(MOST / LEAST);

export const Evidence = ({ value, trials, status }) => html`
  <div class="evidence">
    <p class="small"><b>Evidence ${evidence(value)}</b> <span class="soft">after ${count(trials, "trial")}</span></p>
    <${Meter} part=${along(value)} tone=${STATUSES[status]?.[1] || "hold"}>
      ${MARKS.map(([mark, words]) => html`<u style=${{ left: `${100 * along(mark)}%` }}><span>${words}</span></u>`)}
    <//>
  </div>`;
