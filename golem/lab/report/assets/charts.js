// What every chart shares: one zoom, one cursor, the theme, and a legend that follows the cursor.
const root = document.documentElement;
const darkPreferred = matchMedia("(prefers-color-scheme: dark)");
const logScale = document.getElementById("log");
const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`).trim();
const charts = [];

let elapsedS = 0;
const times = data.lines ? data.lines.stepS.map((stepS) => (elapsedS += stepS)) : [];
const whole = { min: times[0], max: times.at(-1) };
let view = whole;

function zoomTo(min, max) {
  const span = Math.min(whole.max - whole.min, Math.max(max - min, 10 * data.candleS));
  const start = Math.max(whole.min, Math.min((min + max - span) / 2, whole.max - span));
  view = { min: start, max: start + span };
  for (const chart of charts) chart.setScale("x", view);
  showMoment(null);
}

function reveal(min, max) {
  zoomTo(min, max);
  document.getElementById("equity").parentElement.scrollIntoView();
}

function showMoment(timeS) {
  const words = timeS === null ? `${when(view.min)} to ${when(view.max)}` : when(timeS);
  document.getElementById("moment").textContent = `${words} UTC`;
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

// A tick is named by the largest unit that it starts: a year, a month, a day, or else by its time.
function timeLabel(timeS, stepS) {
  const date = new Date(timeS * 1000);
  if (timeS % 86400) return date.toISOString().slice(11, stepS < 60 ? 19 : 16);
  const month = date.getUTCMonth();
  if (stepS < 28 * 86400) return `${date.getUTCDate()} ${MONTHS[month]}`;
  return month ? MONTHS[month] : String(date.getUTCFullYear());
}

function axis(options) {
  const grid = { stroke: colour("rule"), width: 1 };
  return { stroke: colour("faint"), font: "11px system-ui, sans-serif", grid, ticks: { show: false }, ...options };
}

function legendOf(chart, panel) {
  return panel.legend.map(({ label, hue, mark = "━", series }) => {
    const swatch = element("i", {}, hue ? mark : "");
    if (hue) swatch.style.color = `var(--${hue})`;
    const item = element(series ? "button" : "span", {}, swatch, `${label} `, element("b"));
    if (series) {
      item.onclick = () => {
        chart.setSeries(series, { show: !chart.series[series].show });
        item.setAttribute("aria-pressed", chart.series[series].show);
      };
    }
    return item;
  });
}

// A panel gives: columns (times first), series, legend, label (of the y axis), height, and perhaps scale, paint and tip.
function mount(id, panel) {
  const host = document.getElementById(id);
  const legend = element("div", { className: "legend" });
  const tip = element("div", { className: "tip", hidden: true });
  host.replaceChildren(legend);
  const narrow = host.clientWidth < 600;

  function follow(chart) {
    const { idx, left } = chart.cursor;
    const hovering = idx != null && left >= 0;
    const place = hovering ? idx : chart.valToIdx(view.max);
    [...legend.children].forEach((item, index) => {
      item.lastChild.textContent = panel.legend[index].value?.(place) ?? "";
    });
    if (id === "equity") showMoment(hovering ? times[idx] : null);
    const near = (timeS) => Math.abs(chart.valToPos(timeS, "x") - left);
    tip.textContent = (hovering && panel.tip?.(near)) || "";
    tip.hidden = !tip.textContent;
    const onLeft = left > chart.over.clientWidth / 2;
    Object.assign(tip.style, { left: onLeft ? "4px" : "", right: onLeft ? "" : "4px" });
  }

  function zoomToSelection(chart) {
    const { left, width } = chart.select;
    if (width > 4) zoomTo(chart.posToVal(left, "x"), chart.posToVal(left + width, "x"));
    for (const each of charts) each.setSelect({ left: 0, width: 0, top: 0, height: 0 }, false);
  }

  const options = {
    width: host.clientWidth,
    height: Math.round(panel.height * (narrow ? 0.8 : 1)),
    padding: [10, narrow ? 16 : 20, 0, 0],
    tzDate: (timeS) => uPlot.tzDate(new Date(timeS * 1000), "Etc/UTC"),
    legend: { show: false },
    cursor: {
      y: false,
      sync: { key: "time", filters: { pub: (kind) => kind === "mousemove" || kind === "mouseleave" } },
      drag: { setScale: false },
      bind: { dblclick: () => () => zoomTo(whole.min, whole.max) },
    },
    scales: { x: { range: () => [view.min, view.max] }, y: panel.scale ?? {} },
    axes: [
      axis({ values: (_, ticks, _axis, _space, stepS) => ticks.map((tick) => timeLabel(tick, stepS)), size: 26, space: narrow ? 50 : 70 }),
      axis({ values: (_, ticks) => ticks.map((tick) => (tick == null ? "" : panel.label(tick))), size: narrow ? 58 : 68 }),
    ],
    series: [{}, ...panel.series.map((series) => ({ points: { show: false }, ...series }))],
    hooks: { setCursor: [follow], setSelect: [zoomToSelection], draw: [(chart) => paint(chart, panel), follow] },
  };
  const chart = new uPlot(options, panel.columns, host);
  legend.append(...legendOf(chart, panel));
  chart.over.append(tip);
  chart.over.onpointermove = ({ pointerType, offsetX, offsetY }) => {
    if (pointerType === "touch") chart.setCursor({ left: offsetX, top: offsetY }, true, true);
  };
  charts.push(chart);
}

function paint(chart, panel) {
  if (!panel.paint) return;
  const { ctx, bbox } = chart;
  const margin = 8 * uPlot.pxRatio; // so that a mark on the edge is whole
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left - margin, bbox.top - margin, bbox.width + 2 * margin, bbox.height + 2 * margin);
  ctx.clip();
  ctx.setLineDash([]);
  panel.paint(chart, (timeS) => chart.valToPos(timeS, "x", true), (value) => chart.valToPos(value, "y", true));
  ctx.restore();
}

function startCharts(panels) {
  function draw() {
    for (const chart of charts.splice(0)) chart.destroy();
    for (const [id, panel] of Object.entries(panels())) mount(id, panel);
  }
  function setTheme(dark) {
    root.classList.toggle("dark", dark);
    draw();
  }
  setTheme(darkPreferred.matches);
  darkPreferred.onchange = () => setTheme(darkPreferred.matches);
  document.getElementById("theme").onclick = () => setTheme(!root.classList.contains("dark"));
  if (!charts.length) return;

  logScale.onchange = draw;
  const host = document.getElementById("equity");
  new ResizeObserver(() => host.clientWidth !== charts[0].width && requestAnimationFrame(draw)).observe(host);
  const moves = { in: [0.25, -0.25], out: [-0.5, 0.5], earlier: [-0.5, -0.5], later: [0.5, 0.5] };
  for (const button of document.querySelectorAll("[data-zoom]")) {
    button.onclick = () => {
      const [move, span] = [moves[button.dataset.zoom], view.max - view.min];
      if (move) zoomTo(view.min + move[0] * span, view.max + move[1] * span);
      else zoomTo(whole.min, whole.max);
    };
  }
  for (const month of document.querySelectorAll(".month")) {
    month.onclick = () => reveal(+month.dataset.from, +month.dataset.to);
  }
  document.getElementById("zoom").hidden = false;
}
