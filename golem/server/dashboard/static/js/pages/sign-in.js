// For a browser that has no token yet.
import { Notice } from "../parts/basics.js";
import { Field, Form } from "../parts/forms.js";
import { signIn, signedOutBecause } from "../session.js";
import { html } from "../view.js";

export function SignIn() {
  const because = signedOutBecause.use();
  return html`
    <${Form} class="card stack gate" submit=${({ secret }) => signIn(secret.trim())}>
      <h1>Sign in</h1>
      <p class="soft">Run <code>golem token</code> where Golem runs, and paste what it prints. It stays in this browser until you sign out.</p>
      <${Field} label="Token" name="secret" type="password" placeholder="golem_owner_…" required autofocus />
      ${because && html`<${Notice} tone="loss">${because}<//>`}
      <button class="primary">Sign in</button>
    <//>`;
}
