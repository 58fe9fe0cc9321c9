// The table of round trips. Only one page of it is ever in the document.
const PAGE_ROWS = 15;
const trips = data.trades.map(([entryS, exitS, entry, exit, size, fees, profit, gain, reason, stake], index) => ({
  number: data.firstTrade + index, entryS, exitS, heldS: exitS - entryS, entry, exit, size, fees, profit, gain, reason,
  what: stake ?? "coins",
}));
const staked = trips.some(({ what }) => what !== "coins");
const [opened, closed] = staked ? ["Opened", "Closed"] : ["Bought", "Sold"];
const COLUMNS = [
  { key: "number", title: "#", write: String },
  ...(staked ? [{ key: "what", title: "What", write: String }] : []),
  { key: "entryS", title: opened, write: when },
  { key: "profit", title: "Profit", write: dollars, style: "number", signed: true },
  { key: "gain", title: "Return", write: percent, style: "number", signed: true },
  { key: "heldS", title: "Held", write: duration, style: "number" },
  { key: "entry", title: "Entry", write: figure, style: "number" },
  { key: "exit", title: "Exit", write: figure, style: "number" },
  { key: "size", title: "Size", write: figure, style: "number" },
  { key: "fees", title: "Fees", write: dollars, style: "number" },
  { key: "exitS", title: closed, write: when, style: "number" },
  { key: "reason", title: `${closed} because`, write: String },
];
let order = { key: "number", sign: 1 };

function tripRow(trip) {
  const cells = COLUMNS.map(({ key, write, style = "", signed }) => {
    const className = signed ? `${style} ${trip.profit > 0 ? "gain" : "loss"}` : style;
    return element("td", { className, title: key === "reason" ? trip.reason : "" }, write(trip[key]));
  });
  const margin = Math.max(trip.heldS / 2, 20 * data.candleS);
  const onclick = () => reveal(trip.entryS - margin, trip.exitS + margin);
  return element("tr", { tabIndex: 0, onclick, onkeydown: ({ key }) => key === "Enter" && onclick() }, ...cells);
}

function sortTrips(key) {
  order = { key, sign: key === order.key ? -order.sign : 1 };
  trips.sort((one, other) => order.sign * ((one[key] > other[key]) - (one[key] < other[key])));
  showTrips(0);
}

function showTrips(first) {
  const host = document.getElementById("trades");
  const focused = [...host.querySelectorAll("button")].indexOf(document.activeElement);
  const scrolled = host.firstChild?.scrollLeft ?? 0;
  const shown = trips.slice(first, first + PAGE_ROWS);
  const headings = COLUMNS.map(({ key, title, style = "" }) => {
    const arrow = key === order.key ? (order.sign > 0 ? " ↑" : " ↓") : "";
    return element("th", { className: style }, element("button", { onclick: () => sortTrips(key) }, title + arrow));
  });
  const turn = (label, to) =>
    element("button", { disabled: to < 0 || to >= trips.length, onclick: () => showTrips(to) }, label);
  const count = `${first + 1} to ${first + shown.length} of ${trips.length}. Choose one to see it on the charts.`;
  const head = element("thead", {}, element("tr", {}, ...headings));
  const pager = [turn("Previous", first - PAGE_ROWS), turn("Next", first + PAGE_ROWS)];
  host.replaceChildren(
    element("div", { className: "scroll" }, element("table", {}, head, element("tbody", {}, ...shown.map(tripRow)))),
    element("div", { className: "pager" }, ...pager, element("span", { className: "note" }, count)),
  );
  host.firstChild.scrollLeft = scrolled;
  host.querySelectorAll("button")[focused]?.focus();
}

if (trips.length) showTrips(0);
