// The charts.
const lines = data.lines;
const NEAR_PX = 8;
const inView = (timeS) => timeS >= view.min && timeS <= view.max;
const line = (hue, width, more) => ({ stroke: colour(hue), width, ...more });

function closest(rows, near) {
  const best = rows.reduce((found, row) => (found && near(found[0]) < near(row[0]) ? found : row), null);
  return best && near(best[0]) <= NEAR_PX ? best : null;
}

function moneyScale() {
  const range = (_, low, high) => {
    if (logScale.checked) return [low / 1.03, high * 1.03];
    const margin = (high - low) * 0.07 || high * 0.01;
    return [Math.max(0, low - margin), high + margin];
  };
  // uPlot's own log scale has ticks only at round digits, and so none on a narrow range.
  return logScale.checked ? { distr: 100, fwd: (value) => Math.log(value || 0.01), bwd: Math.exp, range } : { range };
}

function paintProofs(chart, x, y) {
  const [{ ctx }, size] = [chart, 7 * uPlot.pxRatio];
  ctx.strokeStyle = colour("card");
  ctx.lineWidth = uPlot.pxRatio;
  for (const [timeS, move] of data.proofs.filter(([movedS]) => inView(movedS))) {
    const [across, up] = [x(timeS), y(lines.equity[chart.valToIdx(timeS)])];
    ctx.beginPath();
    for (const [right, down] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) ctx.lineTo(across + right * size, up + down * size);
    ctx.closePath();
    ctx.fillStyle = colour(move === "promoted" ? "gain" : "loss");
    ctx.fill();
    ctx.stroke();
  }
}

// A short stroke on the chart's floor for each moment.
function paintMoments({ ctx, bbox }, x, moments, hue) {
  const height = 7 * uPlot.pxRatio;
  ctx.fillStyle = colour(hue);
  for (const timeS of moments.filter(inView)) ctx.fillRect(x(timeS), bbox.top + bbox.height - height, uPlot.pxRatio, height);
}

function equityPanel() {
  const held = lines.close.map((close) => (data.capital * close) / lines.close[0]);
  const mindless = lines.mindlessCoincides ? lines.equity : lines.mindless;
  const worth = (column) => (place) => `${dollars(column[place])} (${percent(100 * (column[place] / data.capital - 1))})`;
  const panel = {
    height: 290,
    columns: [times, held, lines.equity],
    series: [line("held", 1.25), line("own", 2)],
    scale: moneyScale(),
    label: (amount) => `$${amount >= 1e5 ? brief(amount) : precise(amount)}`,
    legend: [
      { label: "Golem", hue: "own", series: 2, value: worth(lines.equity) },
      { label: "Buy and hold", hue: "held", series: 1, value: worth(held) },
    ],
  };
  if (mindless) {
    const same = lines.mindlessCoincides;
    panel.columns.push(mindless);
    panel.series.push(line("twin", 1.25, { show: !same })); // or it would hide the line that it equals
    const value = same ? () => "the same line" : worth(mindless);
    panel.legend.push({ label: "Without a mind", hue: same ? "own" : "twin", series: same ? null : 3, value });
  }
  if (data.proofs.length) {
    panel.legend.push({ label: "Rule proved", hue: "gain", mark: "◆" });
    if (data.proofs.some(([, move]) => move === "demoted")) panel.legend.push({ label: "Demoted", hue: "loss", mark: "◆" });
    panel.paint = paintProofs;
    panel.tip = (near) => {
      const proof = closest(data.proofs, near);
      return proof && `${when(proof[0])}: ${proof[1]}\n${proof[2]}`;
    };
  }
  return panel;
}

function paintCandles(chart, x, y) {
  const { ctx } = chart;
  const [first, last] = chart.series[0].idxs;
  const width = x(view.min + data.candleS) - x(view.min);
  const hues = [colour("loss"), colour("gain")];
  ctx.globalAlpha = 0.6;
  for (let place = Math.max(1, first); place <= last; place++) {
    const middle = x(times[place] - data.candleS / 2);
    const [open, close, high] = [y(lines.open[place]), y(lines.close[place]), y(lines.high[place])];
    ctx.fillStyle = hues[+(close <= open)];
    ctx.fillRect(middle - 0.5, high, uPlot.pxRatio, y(lines.low[place]) - high);
    ctx.fillRect(middle - width * 0.35, Math.min(open, close), width * 0.7, Math.max(1, Math.abs(open - close)));
  }
  ctx.globalAlpha = 1;
}

// One path for each colour: thousands of separate strokes would make a zoom lag.
function paintTrades({ ctx, bbox }, x, y) {
  const paths = { gain: new Path2D(), loss: new Path2D(), own: new Path2D(), twin: new Path2D() };
  for (const [entryS, exitS, entry, exit, , , profit, , , stake] of data.trades) {
    if (stake === "lending") continue; // its prices are a share's, not the coin's
    if (exitS < view.min || entryS > view.max) continue;
    const path = profit > 0 ? paths.gain : paths.loss;
    path.moveTo(x(entryS), y(entry));
    path.lineTo(x(exitS), y(exit));
  }
  const shown = data.fills.filter(([timeS]) => inView(timeS));
  const size = Math.max(1.5 * uPlot.pxRatio, Math.min(5 * uPlot.pxRatio, (0.6 * bbox.width) / shown.length));
  for (const [timeS, price, bought] of shown) {
    const [path, across, tip] = [bought ? paths.own : paths.twin, x(timeS), y(price)];
    const base = tip + (bought ? 1.8 : -1.8) * size;
    path.moveTo(across, tip);
    path.lineTo(across - size, base);
    path.lineTo(across + size, base);
  }
  ctx.lineWidth = 1.75 * uPlot.pxRatio;
  for (const hue of ["gain", "loss"]) {
    ctx.strokeStyle = colour(hue);
    ctx.stroke(paths[hue]);
  }
  for (const hue of ["own", "twin"]) {
    ctx.fillStyle = colour(hue);
    ctx.fill(paths[hue]);
  }
}

function describeFill([timeS, price, bought]) {
  const closed = bought ? [] : data.trades.filter((trade) => trade[1] === timeS && !trade[9]);
  const profit = closed.reduce((sum, trade) => sum + trade[6], 0);
  const outcome = closed.length ? `\n${profit > 0 ? "Gained" : "Lost"} ${dollars(Math.abs(profit))}: ${closed[0][8]}` : "";
  return `${when(timeS)}: ${bought ? "bought" : "sold"} at ${figure(price)}${outcome}`;
}

function pricePanel() {
  const showsCandles = (chart) => lines.areCandles && (view.max - view.min) / data.candleS < chart.width / 4;
  const asLine = uPlot.paths.linear();
  const unlessCandles = (chart, ...rest) => (showsCandles(chart) ? null : asLine(chart, ...rest));
  const extreme = { stroke: `${colour("held")}55`, width: 1, paths: unlessCandles };
  const prices = ["Open", "High", "Low", "Close"];
  return {
    height: 290,
    columns: [times, lines.high, lines.low, lines.close],
    series: [extreme, extreme, line("held", 1, { paths: unlessCandles })],
    scale: moneyScale(),
    label: (price) => (price >= 1e5 ? brief(price) : price > 0 && price < 1e-4 ? price.toExponential(2) : precise(price)),
    legend: [
      { label: "Buy", hue: "own", mark: "▲" },
      { label: "Sell", hue: "twin", mark: "▼" },
      { label: "Gain", hue: "gain" },
      { label: "Loss", hue: "loss" },
      ...(data.vetoes.length ? [{ label: "Vetoed", hue: "warn", mark: "❙" }] : []),
      ...prices.map((label) => ({ label, value: (place) => figure(lines[label.toLowerCase()][place]) })),
    ],
    paint(chart, x, y) {
      if (showsCandles(chart)) paintCandles(chart, x, y);
      paintTrades(chart, x, y);
      paintMoments(chart, x, data.vetoes, "warn");
    },
    tip(near) {
      const fill = closest(data.fills, near);
      return fill && describeFill(fill);
    },
  };
}

function drawdownPanel() {
  return {
    height: 160,
    columns: [times, lines.heldDrawdown, lines.drawdown],
    series: [line("held", 1), line("loss", 1.25, { fill: `${colour("loss")}28` })],
    scale: { range: (_, low) => [Math.min(low * 1.08, -0.1), 0] },
    label: (fall) => `${precise(fall || 0)}%`,
    legend: [
      { label: "Golem", hue: "loss", series: 2, value: (place) => percent(lines.drawdown[place]) },
      { label: "Buy and hold", hue: "held", series: 1, value: (place) => percent(lines.heldDrawdown[place]) },
    ],
  };
}

function vitalityPanel() {
  const [, vitality, credit, fitness] = data.vitality;
  const share = (column) => (place) => `${Math.round(100 * column[place])}%`;
  return {
    height: 170,
    columns: data.vitality,
    series: [line("own", 2, { fill: `${colour("own")}18` }), line("twin", 1), line("held", 1)],
    scale: { range: (_, low, high) => [0, Math.max(1, high)] },
    label: (value) => `${Math.round(100 * value)}%`,
    legend: [
      { label: "Vitality", hue: "own", series: 1, value: share(vitality) },
      { label: "Credit left", hue: "twin", series: 2, value: share(credit) },
      { label: "Forecast fitness", hue: "held", series: 3, value: share(fitness) },
      { label: "Death", hue: "loss", mark: "●" },
    ],
    paint({ ctx }, x, y) {
      ctx.fillStyle = colour("loss");
      for (const [timeS, last] of data.deaths.filter(([diedS]) => inView(diedS))) {
        ctx.beginPath();
        ctx.arc(x(timeS), y(last), 4 * uPlot.pxRatio, 0, 2 * Math.PI);
        ctx.fill();
      }
    },
    tip(near) {
      const death = closest(data.deaths, near);
      return death && `${when(death[0])}: ${death[2]} died\n${death[3]}`;
    },
  };
}

function moodPanel() {
  const axes = [["Pleasure", "gain"], ["Arousal", "twin"], ["Dominance", "held"]];
  return {
    height: 150,
    columns: data.mood,
    series: axes.map(([, hue]) => line(hue, 1.25)),
    scale: { range: () => [-1, 1] },
    label: precise,
    legend: [
      ...axes.map(([label, hue], index) => ({ label, hue, series: index + 1, value: (place) => cents(data.mood[index + 1][place]) })),
      { label: "Dream", hue: "own", mark: "❙" },
    ],
    paint: (chart, x) => paintMoments(chart, x, data.dreams, "own"),
  };
}

document.getElementById("mood").parentElement.hidden = !(lines && data.mood);
startCharts(() => {
  if (!lines) return {};
  const always = { equity: equityPanel(), price: pricePanel(), drawdown: drawdownPanel() };
  return { ...always, ...(data.vitality && { vitality: vitalityPanel() }), ...(data.mood && { mood: moodPanel() }) };
});
if (!lines) {
  for (const id of ["equity", "price", "drawdown"]) {
    document.getElementById(id).append(element("p", { className: "empty" }, "No price was seen."));
  }
}
