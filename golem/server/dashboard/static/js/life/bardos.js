// The six bardos, as the path of a sun: it rises, sets at death, and comes up again as the successor.
import { capital } from "../format.js";
import { html } from "../view.js";

const BARDOS = [
  ["birth", "Set-up", "It is being set up, and has not traded yet."],
  ["dream", "Youth", "Its first 100 ticks: it is getting to know the market."],
  ["meditation", "Maturity", "It trades, and puts what it notices on trial."],
  ["dying", "Decline", "Its vitality is low, so it thinks less to last longer."],
  ["dharmata", "Death", "It is settling its affairs and writing its testament."],
  ["becoming", "Legacy", "It is dead. What it learned is in its testament."],
];
const HORIZON = 44;

/** `at` runs from 0 to 5. It is above the horizon from birth until just after its decline. */
function place(at) {
  const height = at <= 3.5 ? 34 * Math.sin((Math.PI * at) / 3.5) : -14 * Math.sin((Math.PI * (at - 3.5)) / 1.5);
  return [30 + 60 * at, HORIZON - height];
}

const pathTo = (end) => `M${Array.from({ length: 10 * end + 1 }, (_, step) => place(step / 10)).join("L")}`;

export function Bardos({ bardo, alive }) {
  const now = BARDOS.findIndex(([name]) => name === bardo);
  const station = (at, r, kind) => html`<circle cx=${place(at)[0]} cy=${place(at)[1]} r=${r} class=${kind} />`;
  return html`
    <div class="bardos">
      <svg viewBox="0 0 360 68" aria-hidden="true">
        <line class="horizon" x1="0" x2="360" y1=${HORIZON} y2=${HORIZON} />
        <path class="ahead" d=${pathTo(5)} /><path class="walked" d=${pathTo(now)} />
        ${station(now, 13, alive ? "halo beating" : "halo")}
        ${BARDOS.map((_, at) => station(at, at === now ? 6.5 : 3.5, at <= now ? "reached" : ""))}
      </svg>
      <ol aria-label="The six stages of a life (bardos)">
        ${BARDOS.map(
          ([name, plain], at) => html`
          <li aria-current=${at === now ? "step" : undefined}>${plain}<small>${capital(name)}</small></li>`,
        )}
      </ol>
      <p class="small">${BARDOS[now][2]}</p>
    </div>`;
}
