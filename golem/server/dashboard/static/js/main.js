// The frame around every page, and which page an address shows.
import { address, link } from "./address.js";
import { reachable } from "./api.js";
import { Create } from "./pages/create.js";
import { Fleet } from "./pages/fleet.js";
import { Golem } from "./pages/golem.js";
import { Settings } from "./pages/settings.js";
import { SignIn } from "./pages/sign-in.js";
import { Badge, Empty, Notice } from "./parts/basics.js";
import { mayCommand, token } from "./session.js";
import { switchTheme, theme } from "./theme.js";
import { html, render, useEffect, useRef } from "./view.js";

function Page({ at: [page = "", name, tab = "", detail] }) {
  if (page === "") return html`<${Fleet} />`;
  if (page === "new") return html`<${Create} />`;
  if (page === "settings") return html`<${Settings} />`;
  if (page === "golem" && name) return html`<${Golem} key=${name} name=${name} tab=${tab} detail=${detail} />`;
  return html`<${Empty} title="No such page" action=${html`<a href=${link()}>Back to the fleet</a>`} />`;
}

function Bar({ page, signedIn }) {
  const other = theme.use() === "dark" ? "light" : "dark";
  const to = (where, words) =>
    html`<a href=${link(where)} aria-current=${page === where ? "page" : undefined}>${words}</a>`;
  return html`
    <header class="bar">
      <a class="brand" href=${link()} aria-label="Golem">
        <img src="/static/icon.svg" width="24" height="24" alt="" /><span>Golem</span>
      </a>
      <nav aria-label="Main">
        ${signedIn && [to("", "Fleet"), mayCommand() && to("new", "New Golem"), to("settings", "Settings")]}
      </nav>
      ${signedIn && !mayCommand() && html`<${Badge}>Read-only<//>`}
      <button class="quiet" onClick=${switchTheme} aria-label="Switch to the ${other} theme" title="Light or dark">
        <svg width="18" height="18" viewBox="0 0 18 18" aria-hidden="true">
          <circle cx="9" cy="9" r="7" fill="none" stroke="currentColor" stroke-width="1.5" />
          <path d="M9 2a7 7 0 0 1 0 14z" fill="currentColor" />
        </svg>
      </button>
    </header>`;
}

function App() {
  const [at, secret, connected, main] = [address.use(), token.use(), reachable.use(), useRef()];
  const [page = "", name] = at;
  useEffect(() => {
    document.title = name ? `${name} · Golem` : "Golem";
    scrollTo(0, 0);
    if (secret) main.current.focus({ preventScroll: true });
  }, [page, name]);
  return html`
    <${Bar} page=${page} signedIn=${Boolean(secret)} />
    <main class="stack" ref=${main} tabindex="-1">
      ${
        secret &&
        !connected &&
        html`
        <${Notice} tone="loss">
          <b>Disconnected.</b> What you see may be out of date. It will catch up when the server is back: <code>golem up</code> starts it.
        <//>`
      }
      ${secret ? html`<${Page} key=${secret} at=${at} />` : html`<${SignIn} />`}
    </main>
    <footer class="foot">
      ${"Times are UTC. Charts: TradingView Lightweight Charts™, copyright © 2026 "}
      <a href="https://www.tradingview.com/" target="_blank" rel="noreferrer">TradingView, Inc.</a>
    </footer>`;
}

render(html`<${App} />`, document.getElementById("app"));
