// What others may see, who else may look, and where alerts go.
import { Card } from "../parts/basics.js";
import { mayCommand, signOut } from "../session.js";
import { Chat } from "../settings/chat.js";
import { Privacy } from "../settings/privacy.js";
import { Tokens } from "../settings/tokens.js";
import { html } from "../view.js";

export const Settings = () => html`
  <div class="stack narrow">
    <div class="heading"><h1>Settings</h1></div>
    <${Privacy} />
    ${mayCommand() && html`<${Tokens} /><${Chat} />`}
    <${Card} title="This browser">
      <div class="spread">
        <p class="soft">It holds ${mayCommand() ? "the owner's token" : "a token that only reads"}. The API is described at <a href="/docs">/docs</a>.</p>
        <button onClick=${() => signOut()}>Sign out</button>
      </div>
    <//>
  </div>`;
