/** @import { ECharts, EChartsCoreOption } from "echarts/core" */
import { el } from "./dom.js";
import { formatDuration, formatNumber } from "./format.js";
import { themeColour } from "./theme.js";

/**
 * @param {Element} figure
 * @returns {unknown} what package chart's Upgrade methods gave
 */
export function upgradeOf(figure) {
  return JSON.parse(figure.querySelector("script")?.textContent ?? "");
}

/**
 * Replaces a figure's static SVG with an interactive chart.
 * @param {NonNullable<Window["echarts"]>} echarts
 * @param {Element} figure
 * @param {{options: EChartsCoreOption, height: number, look: () => EChartsCoreOption}} chartSpec
 *   look gives what Go cannot: functions, and the colours of the current theme
 * @returns {ECharts}
 */
export function mountChart(echarts, figure, { options, height, look }) {
  const svg = /** @type {SVGElement} */ (figure.querySelector("svg.static"));
  const host = el("div", { role: "img", "aria-label": svg.ariaLabel ?? "" });
  host.style.height = `${height}px`;
  svg.replaceWith(host);
  // ECharts would swallow the wheel even when it does not zoom, and so stop the page from scrolling.
  host.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), { capture: true, passive: true });
  const chart = echarts.init(host, null, { devicePixelRatio: height > 4000 ? 1 : devicePixelRatio });
  function restyle() {
    chart.setOption({
      animation: false,
      textStyle: { fontFamily: getComputedStyle(host).fontFamily },
      tooltip: { confine: true, backgroundColor: themeColour("card"), borderColor: themeColour("line"), transitionDuration: 0 },
    });
    chart.setOption(look());
  }
  chart.setOption({ ...options, animation: false });
  restyle();
  addEventListener("themechange", restyle);
  new ResizeObserver(() => host.clientWidth > 0 && host.clientWidth !== chart.getWidth() && chart.resize()).observe(host);
  return chart;
}

export const WHEEL_ZOOM = { zoomOnMouseWheel: "ctrl", preventDefaultMouseMove: false };

/** @param {(value: number) => string} [formatter] */
export function axisLook(formatter) {
  const lineStyle = { color: themeColour("line") };
  return {
    axisLabel: { color: themeColour("muted"), hideOverlap: true, formatter },
    axisLine: { lineStyle },
    axisTick: { show: false },
    splitLine: { lineStyle },
  };
}

/**
 * Paints a mark as the static SVG does, hatched where that has a pattern.
 * @param {string} mark
 */
export function markPaint(mark) {
  const colour = themeColour(`mark-${mark}`);
  const hatching = document.querySelector(`#pattern-${mark} path`)?.getAttribute("d");
  const image = el("canvas", { width: "6", height: "6" });
  const pen = image.getContext("2d");
  if (!hatching || !pen) return colour;
  Object.assign(pen, { fillStyle: colour, strokeStyle: "#ffffff59", lineWidth: 1.4 });
  pen.fillRect(0, 0, 6, 6);
  pen.stroke(new Path2D(hatching));
  return { image, repeat: "repeat" };
}

/**
 * A tooltip is built as elements, since ECharts would read a string as HTML.
 * @param {string} title
 * @param {...(string | false)} lines
 */
export function tooltip(title, ...lines) {
  return el("div", { class: "tooltip" }, el("b", {}, title), lines.map((line) => line && el("div", {}, line)));
}

/**
 * @param {NonNullable<Window["echarts"]>} echarts
 * @param {Element} figure
 */
export function upgradeColumns(echarts, figure) {
  const { options, unit, marks } = /** @type {ColumnsUpgrade} */ (upgradeOf(figure));
  /** @param {number} value */
  function format(value) {
    if (unit === "percent") return `${Math.round(value * 10) / 10}%`;
    return unit === "seconds" && value > 0 ? formatDuration(value * 1000) : formatNumber(value);
  }
  /** @param {{name: string, seriesName: string, value: number}[]} layers */
  const formatter = (layers) => tooltip(layers[0].name, ...layers.map(({ seriesName, value }) => value > 0 && `${seriesName}: ${format(value)}`));
  const topLabel = (/** @type {{value: number}} */ { value }) => (value > 0 ? format(value) : "");
  const look = () => ({
    xAxis: axisLook(),
    yAxis: axisLook(format),
    tooltip: { formatter, axisPointer: { type: "shadow" } },
    dataZoom: options.dataZoom ? [WHEEL_ZOOM] : [],
    series: marks.map((mark) => ({
      itemStyle: { color: markPaint(mark) },
      emphasis: { disabled: true },
      label: { show: !options.dataZoom, position: "top", color: themeColour("muted"), fontSize: 11, formatter: topLabel },
      labelLayout: { hideOverlap: true },
    })),
  });
  mountChart(echarts, figure, { options, height: 220, look });
}
