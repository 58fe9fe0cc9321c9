// A list that a route gives a page at a time. It holds still while one of its rows is open for reading.
import { count } from "../format.js";
import { useRoute } from "../loading.js";
import { html, useState } from "../view.js";
import { Loaded } from "./basics.js";

const isBeingRead = () => document.querySelector("main details[open]") !== null;

export function Paged({ route, query, noun, empty, children }) {
  const [cursors, setCursors] = useState([]);
  const page = useRoute(route, { ...query, cursor: cursors.at(-1) }, { restMs: 3000, keep: true, held: isBeingRead });
  const turn = (words, to) => html`
    <button class="small" disabled=${!to} onClick=${() => setCursors(to)}>${words}</button>`;
  return html`
    <${Loaded} from=${page}>${({ items, cursor, total }) =>
      !total
        ? empty
        : html`
      ${children(items)}
      <div class="spread">
        <span class="soft small">${count(total, noun)}</span>
        ${
          (cursor || cursors.length > 0) &&
          html`
          <div class="row">
            ${turn("Previous", cursors.length > 0 && cursors.slice(0, -1))}
            ${turn("Next", cursor && [...cursors, cursor])}
          </div>`
        }
      </div>`}
    <//>`;
}
