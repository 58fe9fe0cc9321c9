// The owner's controls, and the Golem's answer to the last one used.
import { call, pathOf, requestId } from "../api.js";
import { ONCE, noteChange, useAction, useRoute } from "../loading.js";
import { Failure } from "../parts/basics.js";
import { Dialog, Field, Form } from "../parts/forms.js";
import { html, useEffect, useRef, useState } from "../view.js";

const STEERS = ["risk 0.5", "stop buying", "resume buying", "sell everything"];
const SHOWN_MS = 15_000; // of an acceptance, which the news keeps. Anything else stays until it is dismissed
const OUTCOMES = {
  sending: ["Sending…", ""],
  accepted: ["Accepted", "gain"],
  queued: ["Recorded, and waiting for the Golem", "warn"],
  refused: ["Refused", "loss"],
  unanswered: ["No answer, so it may not have arrived", "loss"],
};

/** `send` throws a refusal, for a form to show. `give` shows it as the answer, and never waits for another command. */
export function useOrders(name) {
  const [last, setLast] = useState(null);
  const newest = useRef();
  async function send(verb, body) {
    const id = (newest.current = requestId());
    const answer = await call("POST", pathOf(`/${verb}`, { golem_id: name }), { request_id: id, ...body });
    if (id === newest.current) setLast(answer); // a slow answer to a pause must not cover that to a kill
    noteChange();
  }
  function give(verb, body) {
    setLast({ status: "sending" });
    send(verb, body).catch(({ code, message }) =>
      setLast({ status: code === "UNREACHABLE" ? "unanswered" : "refused", message }),
    );
  }
  return { name, last, send, give, dismiss: () => setLast(null) };
}

export function Answer({ orders: { name, last, dismiss } }) {
  const [settled, settle] = useState(null);
  const answer = settled && settled.request_id === last?.request_id ? settled : last;
  const { data } = useRoute(
    answer?.status === "queued" && `/commands/${answer.request_id}`,
    { golem_id: name },
    { restMs: 1000 },
  );
  if (data && data.status !== "queued") settle(data);
  useEffect(() => {
    const timer = answer?.status === "accepted" && setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [answer]);
  const [words, tone] = OUTCOMES[answer?.status] ?? [];
  return html`
    <div class="answer" role="status" aria-label="The Golem's answer">
      ${
        answer &&
        html`
        <div class="card" data-tone=${tone}>
          <p><b>${words}</b><br />${answer.message}</p>
          <button class="quiet" onClick=${dismiss}>Dismiss</button>
        </div>`
      }
    </div>`;
}

function Asking({ title, verb, kind = "primary", ready = true, close, act, children }) {
  const { busy, error, run } = useAction();
  return html`
    <${Dialog} title=${title} close=${close}>
      <${Form} submit=${(values) => run(() => act(values).then(close))}>
        ${children}
        <${Failure} error=${error} />
        <div class="row">
          <button class=${kind} disabled=${!ready} aria-busy=${busy}>${busy ? "Sending…" : verb}</button>
          <button type="button" onClick=${close}>Cancel</button>
        </div>
      <//>
    <//>`;
}

function Steer({ golem, orders, close }) {
  const { data: strategy } = useRoute("/strategy", { golem_id: golem.name }, ONCE);
  const steers = [...STEERS, ...(strategy?.parameters ?? []).map(({ name, value }) => `${name}=${value}`)];
  function suggest({ target }) {
    target.form.elements.instruction.value = target.textContent;
    target.form.elements.instruction.focus();
  }
  const act = ({ instruction, urgent }) =>
    orders.send("steer", { instruction, priority: urgent ? "urgent" : "normal" });
  return html`
    <${Asking} title="Steer ${golem.name}" verb="Send" close=${close} act=${act}>
      <${Field} label="Instruction" name="instruction" required
        hint="A steer passes to successors. It can never move a limit." />
      <div class="row">${steers.map((steer) => html`
        <button type="button" class="small" onClick=${suggest}>${steer}</button>`)}</div>
      <label class="tick"><input type="checkbox" name="urgent" />Urgent: do not wait for the next tick</label>
    <//>`;
}

const TopUp = ({ golem, orders, close }) => html`
  <${Asking} title="Top up ${golem.golem_id}" verb="Add credit" close=${close}
    act=${({ amount }) => orders.send("extend", { amount_usdc: Number(amount) })}>
    <${Field} label="Credit, in dollars" name="amount" type="number" min="0.01" step="0.01" initial="5" required
      hint="Credit is a meter. Only what it spends on a language model, or on gas, is real money." />
  <//>`;

function Destroy({ golem, orders, close }) {
  const [typed, setTyped] = useState("");
  const act = ({ confirm, reason, keep }) => orders.send("destroy", { confirm, reason, keep_positions: Boolean(keep) });
  return html`
    <${Asking} title="Destroy ${golem.name}" verb="Destroy for good" kind="danger" ready=${typed === golem.name}
      close=${close} act=${act}>
      <p>It settles and writes its testament, and no successor follows. This cannot be undone.</p>
      <${Field} label="Type ${golem.name} to confirm" name="confirm" autocapitalize="none"
        onInput=${(event) => setTyped(event.target.value)} />
      <${Field} label="Reason (optional)" name="reason" />
      <label class="tick"><input type="checkbox" name="keep" />Leave its positions to me, unsold</label>
    <//>`;
}

export function Commands({ golem, orders }) {
  const [{ Open }, open] = useState({});
  const pausing = golem.lifecycle === "paused" ? ["resume", "Resume"] : ["pause", "Pause"];
  return html`
    <div class="row commands" role="group" aria-label="Controls">
      <button class="primary" onClick=${() => open({ Open: Steer })}>Steer</button>
      <button onClick=${() => orders.give(pausing[0])}>${pausing[1]}</button>
      ${golem.credit_usdc !== null && html`<button onClick=${() => open({ Open: TopUp })}>Top up</button>`}
      <button onClick=${() => open({ Open: Destroy })}>Destroy</button>
      <button class="danger" title="Closes everything and ends the lineage, at once and without asking"
        onClick=${() => orders.give("kill")}>
        Kill now
      </button>
    </div>
    ${Open && html`<${Open} golem=${golem} orders=${orders} close=${() => open({})} />`}`;
}
