// A death, phase by phase as it happens, and then its testament and its successor.
import { link } from "../address.js";
import { dollars, duration } from "../format.js";
import { ONCE, useRoute } from "../loading.js";
import { Notice } from "../parts/basics.js";
import { html } from "../view.js";
import { CAUSES } from "../words.js";

const RITES = [
  ["acceptance", "Accepting", "It stops trading, and sets credit aside for what follows."],
  ["settlement", "Settling", "It closes its positions, or hands them on."],
  ["reflection", "Reflecting", "It looks back on its life, and writes its testament."],
  ["legacy", "Passing on", "It leaves what it learned to those who come after."],
];

const isDead = (snapshot) => snapshot.lifecycle === "dead";
const hasReflected = (steps) => steps.items.some((step) => step.payload.phase === "reflection");

export function Thanatopsis({ golemId, name, dismiss }) {
  const { data: snapshot } = useRoute("/state", { golem_id: golemId }, { restMs: 700, until: isDead });
  const steps = useRoute(
    "/logs",
    { golem_id: golemId, types: "death.protocol_step" },
    { restMs: 1000, until: hasReflected },
  );
  const dead = snapshot && isDead(snapshot);
  const written = dead && snapshot.death.testament_progress.sections_complete > 0;
  const { data: testament } = useRoute(written && "/testament", { golem_id: golemId }, ONCE);
  if (!snapshot?.death.cause) return null;
  const { cause, phase, successor_id: successor, settlement_progress: settled } = snapshot.death;
  const now = dead ? RITES.length : RITES.findIndex(([rite]) => rite === phase);
  const sequel = successor ? `${successor} succeeds it.` : "No successor follows: the lineage ends here.";
  const told = (rite) =>
    dead && rite === "legacy" ? sequel : steps.data?.items.find((each) => each.payload.phase === rite)?.words;
  return html`
    <section class="night stack" aria-label="Death">
      <div class="spread">
        <div role="status">
          <h2>${golemId} ${dead ? "has died" : "is dying"}: ${CAUSES[cause]}</h2>
          <p class="soft">Thanatopsis, after ${duration(snapshot.vitality.age_seconds)} of life</p>
        </div>
        ${dismiss && html`<button class="quiet" onClick=${dismiss}>Dismiss</button>`}
      </div>
      <ol class="rites">
        ${RITES.map(
          ([rite, title, meaning], at) => html`
          <li class=${at < now ? "done" : ""} aria-current=${at === now ? "step" : undefined} style=${{ "--turn": at }}>
            <h3>${title}</h3><p class="soft">${told(rite) ?? meaning}</p>
          </li>`,
        )}
      </ol>
      ${settled.failed_settlements.map(
        (left) => html`
        <${Notice} tone="loss">Not closed, and still yours: ${left.size} ${left.asset} (${dollars(left.value_usd)}). ${left.why}<//>`,
      )}
      ${testament?.last_words && html`<blockquote>“${testament.last_words}”</blockquote>`}
      ${
        dead &&
        html`
        <div class="row">
          ${written && html`
            <a class="button primary" href=${link("golem", name, "testament", golemId)}>Read its testament</a>`}
          <a class="button"
            href=${link("golem", name, "lineage")}>${successor ? `See what ${successor} inherited` : "See the lineage"}</a>
        </div>`
      }
    </section>`;
}
