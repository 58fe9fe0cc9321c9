// A chart in the page's colours. It shows all of its data until the reader zooms or drags it.
import { TickMarkType, createChart } from "../../vendor/lightweight-charts.min.js";
import { colour, theme } from "../theme.js";
import { useEffect, useRef, useState } from "../view.js";

const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
// The library's own mark for a day is a bare number. Null leaves the other marks to it.
const tickMarkFormatter = (timeS, kind) => (kind === TickMarkType.DayOfMonth ? DAY.format(1000 * timeS) : null);

const look = () => ({
  autoSize: true,
  layout: {
    background: { color: "transparent" },
    textColor: colour("soft"),
    fontFamily: "Inter, system-ui, sans-serif",
    fontSize: 11,
    attributionLogo: false,
  },
  localization: { locale: "en-US", dateFormat: "yyyy-MM-dd" },
  grid: { vertLines: { visible: false }, horzLines: { color: colour("line", 0.6) } },
  crosshair: { vertLine: { color: colour("edge") }, horzLine: { visible: false, labelVisible: false } },
  rightPriceScale: { borderVisible: false, entireTextOnly: true, scaleMargins: { top: 0.1, bottom: 0.08 } },
  timeScale: {
    borderVisible: false,
    timeVisible: true,
    allowBoldLabels: false,
    minBarSpacing: 0.01,
    fixLeftEdge: true,
    fixRightEdge: true,
    tickMarkFormatter,
  },
  // The wheel and a vertical swipe are left to scroll the page.
  handleScroll: { mouseWheel: false, vertTouchDrag: false },
  handleScale: { mouseWheel: false },
});

/** `build(chart)` adds the series, and returns the function that puts `data` in them. `frame` sets the usual view. */
export function useChart(build, data, frame = (scale) => scale.fitContent()) {
  const [element, made, shade] = [useRef(), useRef(), theme.use()];
  const [pointedS, point] = useState(null);
  const [moved, setMoved] = useState(false);
  useEffect(() => {
    const chart = createChart(element.current, look());
    made.current = { chart, fill: build(chart) };
    chart.subscribeCrosshairMove(({ time }) => point(time ?? null));
    return () => chart.remove();
  }, [shade]);
  useEffect(() => made.current.fill(data), [data, shade]);
  useEffect(() => {
    const scale = made.current.chart.timeScale();
    const settle = () => moved || frame(scale);
    settle();
    scale.subscribeSizeChange(settle);
    return () => scale.unsubscribeSizeChange(settle);
  }, [data, shade, moved]);
  const onPointerMove = (event) => event.buttons && event.pointerType === "mouse" && setMoved(true);
  const onTouchMove = (event) => event.touches.length > 1 && setMoved(true);
  const canvas = { ref: element, class: "chart", role: "img", onPointerMove, onTouchMove };
  return { canvas, pointedS, reset: moved && (() => setMoved(false)) };
}
