// Tokens for those who may look and not touch.
import { call } from "../api.js";
import { when } from "../format.js";
import { useAction } from "../loading.js";
import { Card, Failure, Notice } from "../parts/basics.js";
import { Form } from "../parts/forms.js";
import { Paged } from "../parts/paged.js";
import { html, useState } from "../view.js";

export function Tokens() {
  const [made, setMade] = useState(null);
  const { error, run } = useAction();
  const revoke = ({ id }) => run(() => call("DELETE", `/tokens/${id}`).then(() => id === made?.id && setMade(null)));
  return html`
    <${Card} title="Read-only tokens">
      <p class="soft">One sees all that you see here, and can change nothing.</p>
      <${Form} class="row" submit=${(wanted) => run(() => call("POST", "/tokens", wanted).then(setMade))}>
        <input class="grow" name="label" aria-label="Who it is for" placeholder="Who it is for" autocomplete="off" />
        <button>Make a token</button>
      <//>
      ${made && html`
        <${Notice} tone="gain">Copy it now. It is not shown again.<code class="secret">${made.token}</code><//>`}
      <${Failure} error=${error} />
      <${Paged} route="/tokens" noun="token">${(tokens) => html`
        <ul class="ruled">
          ${tokens.map(
            (token) => html`
            <li class="spread" key=${token.id}>
              <span>${token.label || token.id} <span class="soft small">made ${when(token.created_at)}</span></span>
              <button class="small danger" aria-label="Revoke ${token.label || token.id}"
                onClick=${() => revoke(token)}>Revoke</button>
            </li>`,
          )}
        </ul>`}
      <//>
    <//>`;
}
