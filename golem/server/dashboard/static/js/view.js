// Templates and hooks. Preact sets every value as a text node or a property, so no text is ever read as markup.
import htm from "../vendor/htm.min.js";
import { h } from "../vendor/preact.min.js";

export { render } from "../vendor/preact.min.js";
export * from "../vendor/preact-hooks.min.js";
export const html = htm.bind(h);
