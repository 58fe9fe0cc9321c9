// One Golem, as it lives: money first.
import { Life } from "../life/clocks.js";
import { Feed } from "../life/feed.js";
import { Holdings, Market } from "../life/market.js";
import { Mind } from "../life/mind.js";
import { Money } from "../life/money.js";
import { Wallet } from "../life/wallet.js";
import { useRoute } from "../loading.js";
import { Loaded } from "../parts/basics.js";
import { html } from "../view.js";

export function Live({ golem }) {
  const state = useRoute("/state", { golem_id: golem.golem_id }, { restMs: 1500, keep: true });
  return html`
    <${Loaded} from=${state}>${(snapshot) => html`
      <div class="columns woven">
        <div class="stack">
          <${Money} golem=${golem} snapshot=${snapshot} />
          <${Market} golem=${golem} />
          <div class="pair"><${Holdings} snapshot=${snapshot} />
            <${Mind} snapshot=${snapshot} name=${golem.name} /></div>
          <${Wallet} snapshot=${snapshot} />
        </div>
        <div class="stack">
          <${Life} snapshot=${snapshot} />
          <${Feed} name=${golem.name} />
        </div>
      </div>`}
    <//>`;
}
