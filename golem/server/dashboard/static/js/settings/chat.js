// Binding a Telegram or Discord user to this home, by a code that works once.
import { call, pathOf } from "../api.js";
import { capital, count, when } from "../format.js";
import { useAction, useRoute } from "../loading.js";
import { Badge, Card, Failure, Loaded, Notice } from "../parts/basics.js";
import { Form } from "../parts/forms.js";
import { html, useState } from "../view.js";

function Channel({ channel: { name, configured, waiting, trouble } }) {
  const state = !configured ? "not set up" : (trouble ?? (waiting ? `${count(waiting, "alert")} waiting` : "ready"));
  return html`<${Badge} tone=${!configured ? "" : trouble ? "loss" : "gain"}>${capital(name)}: ${state}<//>`;
}

export function Chat() {
  const chat = useRoute("/bindings", {}, { restMs: 3000 });
  const [code, setCode] = useState(null);
  const { error, run } = useAction();
  const ask = ({ platform, control }) =>
    run(() =>
      call("POST", "/bindings", { platform, permissions: control ? ["read", "control"] : ["read"] }).then(setCode),
    );
  const unbind = ({ platform, user_id }) => run(() => call("DELETE", pathOf("/bindings", { platform, user_id })));
  return html`
    <${Card} title="Chat and alerts">
      <${Loaded} from=${chat}>${({ bindings, channels }) => html`
        <div class="row">${channels.map((channel) => html`<${Channel} channel=${channel} />`)}</div>
        <${Form} class="spread" submit=${ask}>
          <select name="platform" aria-label="Service"><option value="telegram">Telegram</option>
            <option value="discord">Discord</option></select>
          <label class="tick grow"><input type="checkbox" name="control" />May also pause, resume and kill</label>
          <button>Get a binding code</button>
        <//>
        ${code && html`<${Notice} tone="gain">${code.instruction}<code class="secret">${code.code}</code><//>`}
        <${Failure} error=${error} />
        ${
          bindings.length > 0 &&
          html`
          <ul class="ruled">
            ${bindings.map(
              (each) => html`
              <li class="spread">
                <span>${capital(each.platform)} user ${each.user_id} <span
                  class="soft small">${each.permissions.join(" and ")}, since ${when(each.bound_at)}</span></span>
                <button class="small danger" onClick=${() => unbind(each)}>Unbind</button>
              </li>`,
            )}
          </ul>`
        }`}
      <//>
    <//>`;
}
