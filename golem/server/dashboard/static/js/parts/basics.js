// The small pieces that every page is made of.
import { capital, signedDollars, signedPercent, spaced, toneOf } from "../format.js";
import { html } from "../view.js";
import { LIFECYCLES, STATUSES } from "../words.js";

export const Card = ({ title, aside, kind = "", children }) => html`
  <section class="card stack ${kind}" aria-label=${title}>
    ${title && html`<div class="spread"><h2>${title}</h2>${aside}</div>`}${children}
  </section>`;

export const Badge = ({ tone, children }) => html`<span class="badge" data-tone=${tone}>${children}</span>`;
export const Profit = ({ usd }) => html`<span class=${toneOf(usd)}>${signedDollars(usd)}</span>`;
export const Return = ({ pct }) => html`<span class=${toneOf(pct)}>${signedPercent(pct)}</span>`;
export const Points = ({ lines }) => html`<ul class="points">${lines.map((line) => html`<li>${line}</li>`)}</ul>`;

export function Lifecycle({ stage }) {
  const [words, tone] = LIFECYCLES[stage];
  return html`<span class="badge dot" data-tone=${tone}>${words}</span>`;
}

export function Standing({ status }) {
  const [words, tone] = STATUSES[status] ?? [capital(spaced(status))];
  return html`<${Badge} tone=${tone}>${words}<//>`;
}

export const Figure = ({ label, note, lead, children }) => html`
  <div class=${lead && "lead"}><dt>${label}</dt><dd>${children}${note && html`<small>${note}</small>`}</dd></div>`;

/** Rows are [label, value]. One with nothing to say is left out. */
export const Facts = ({ rows }) => html`
  <dl class="facts">
    ${rows.filter(([, value]) => value).map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}
  </dl>`;

export const Meter = ({ part, tone, children }) => html`
  <div class="meter" data-tone=${tone} aria-hidden="true">
    <i style=${{ width: `${100 * Math.min(1, Math.max(0, part))}%` }} />${children}
  </div>`;

export const Notice = ({ tone = "warn", children }) => html`
  <div class="notice" data-tone=${tone} role=${tone === "loss" ? "alert" : "status"}>${children}</div>`;

export const Failure = ({ error }) => error && html`<${Notice} tone="loss">${error.message}<//>`;

export const Empty = ({ title, action, children }) => html`
  <div class="empty">${title && html`<h2>${title}</h2>`}<p>${children}</p>${action}</div>`;

/** Draws `children(data)` once a route has answered. Old data stays up through a failure, under its cause. */
export function Loaded({ from: { data, error }, children }) {
  const news = error && (data === undefined || error.code !== "UNREACHABLE");
  if (data === undefined && !error) return html`<p class="loading" role="status">Loading…</p>`;
  return html`${news && html`<${Failure} error=${error} />`}${data !== undefined && children(data)}`;
}
