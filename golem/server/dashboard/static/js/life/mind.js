// What a Golem feels, dreams and has learned, in brief.
import { link } from "../address.js";
import { capital, count, share, signed, spaced } from "../format.js";
import { Card, Facts } from "../parts/basics.js";
import { html } from "../view.js";

const AXES = { pleasure: "fitness", arousal: "credit", dominance: "dream" };

function Axis({ name, value }) {
  const bar = { left: `${50 + 50 * Math.min(0, value)}%`, width: `${50 * Math.abs(value)}%` };
  return html`
    <div class="axis" data-tone=${AXES[name]}>
      <span>${capital(name)}</span><div class="swing"><i style=${bar} /></div>
        <span class="figure">${signed(value)}</span>
    </div>`;
}

export function Mind({
  snapshot: {
    mood,
    dream,
    cognition: { rules },
    heartbeat,
    lifecycle,
  },
  name,
}) {
  if (!mood.pad) return html`<${Card} title="Mind"><p class="soft">It has no mood, dreams or rules.</p><//>`;
  const to = (page, words) => html`<a href=${link("golem", name, page)}>${words}</a>`;
  const asleep = lifecycle === "dreaming" && `Dreaming now: ${spaced(dream.current_phase ?? "falling asleep")}`;
  const waiting = rules?.awaiting_approval ? `, ${rules.awaiting_approval} awaiting your approval` : "";
  const rows = [
    ["Because", mood.trigger && spaced(mood.trigger)],
    ["Effect", mood.size_factor !== 1 && `Its mood would buy at ${share(mood.size_factor)} size`],
    ["Noticed", heartbeat.escalation.thought],
    ["Dreams", to("dreams", asleep || (dream.lifetime_cycles ? count(dream.lifetime_cycles, "dream") : "None yet"))],
    ["Rules", rules && to("playbook", `${rules.acting} acting, ${rules.on_trial} on trial${waiting}`)],
  ];
  const feeling = html`<span><span class="soft small">Mood: </span><b>${mood.intensity} ${mood.label}</b></span>`;
  return html`
    <${Card} title="Mind" aside=${feeling}>
      <div class="stack tight">${Object.keys(AXES).map((axis) => html`
        <${Axis} name=${axis} value=${mood.pad[axis]} />`)}</div>
      <div class="small"><${Facts} rows=${rows} /></div>
    <//>`;
}
