/** @import { Run } from "./run.js" */
import { whereItRan } from "./attempt.js";
import { Binner } from "./bins.js";
import { WHEEL_ZOOM, axisLook, markPaint, mountChart, tooltip, upgradeOf } from "./charts.js";
import { byId, debounced } from "./dom.js";
import { formatCount, formatDuration, joinFacts } from "./format.js";
import { testsLink } from "./route.js";
import { themeColour } from "./theme.js";

/**
 * @typedef {{dataIndex: number, coordSys: {x: number, width: number}}} Item
 * @typedef {{coord: (point: number[]) => number[]}} Axes
 */

const AXIS_HEIGHT = 62; // the grid's top in chart/timeline.go
const LEAST_LABELLED_ROW = 18;
const MARKS = ["passed", "passed-next", "retry", "incomplete", "failed"]; // from back to front
const ROUND_SECONDS = [0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

/** The zoomable timeline. Times are in milliseconds, but the axis is in seconds. */
export class Timeline {
  /** @type {Bin[]} */
  bins = [];

  /**
   * @param {NonNullable<Window["echarts"]>} echarts
   * @param {Element} figure
   * @param {Run} run
   */
  constructor(echarts, figure, run) {
    const { options, span, layout } = /** @type {TimelineUpgrade} */ (upgradeOf(figure));
    this.run = run;
    this.layout = layout;
    this.span = span * 1000;
    this.from = 0;
    this.to = this.span;
    this.binner = new Binner(run, layout);
    this.chart = mountChart(echarts, figure, { options, height: AXIS_HEIGHT + layout.height, look: () => this.look() });
    this.rebin();
    const rebinSoon = debounced(60, () => this.rebin());
    this.chart.on("datazoom", () => {
      const [{ start, end }] = /** @type {{start: number, end: number}[]} */ (this.chart.getOption().dataZoom);
      [this.from, this.to] = [(start / 100) * this.span, (end / 100) * this.span];
      rebinSoon();
    });
    this.chart.on("click", ({ dataIndex }) => this.choose(this.bins[dataIndex]));
    byId("zoom").hidden = false;
    for (const button of byId("zoom").querySelectorAll("button")) button.addEventListener("click", () => this.step(button.dataset.zoom));
  }

  look() {
    const [line, muted, track] = ["line", "muted", "mark-track"].map(themeColour);
    const axis = axisLook((seconds) => this.tickLabel(seconds * 1000));
    const slider = { top: 4, height: 20, left: 4, right: 10, width: null, showDetail: false, showDataShadow: false, brushSelect: false };
    return {
      xAxis: { ...axis, axisLabel: { ...axis.axisLabel, alignMinLabel: "left", showMaxLabel: false } },
      dataZoom: [WHEEL_ZOOM, { ...slider, borderColor: line, fillerColor: track, handleStyle: { color: muted, borderColor: muted } }],
      tooltip: { formatter: (/** @type {Item} */ { dataIndex }) => this.describe(this.bins[dataIndex]) },
      series: [
        { renderItem: this.barPainter(), clip: true, progressive: 0, z: 3 },
        { type: "custom", renderItem: this.bandPainter(), data: this.layout.bands.map(({ start, top }) => [start, top]), clip: true, silent: true },
      ],
    };
  }

  /** @param {number} time */
  tickLabel(time) {
    if (time === 0) return "0";
    return this.to - this.from < 10_000 && time >= 1000 ? `${Math.round(time) / 1000}s` : formatDuration(time);
  }

  barPainter() {
    const paints = Object.fromEntries(MARKS.map((mark) => [mark, { wide: markPaint(mark), narrow: themeColour(`mark-${mark}`) }]));
    const { rowHeight } = this.layout;
    const font = `600 11px ${getComputedStyle(document.body).fontFamily}`;
    /** @type {Record<string, string>} */
    const inks = { "passed-next": themeColour("text"), retry: "#171b24" };
    return (/** @type {Item} */ { dataIndex, coordSys }, /** @type {Axes} */ axes) => {
      const bin = this.bins[dataIndex];
      const [[left, y], [right]] = [axes.coord([bin.start / 1000, bin.top]), axes.coord([bin.end / 1000, bin.top])];
      const x = right > coordSys.x ? Math.max(left, coordSys.x) : left; // keeps the label in view
      const width = right - x > 4 ? right - x - 0.75 : Math.max(right - x, 2);
      const inset = rowHeight * (bin.mark.startsWith("passed") ? 0.2 : 0.04); // trouble stands out by shape too
      const z2 = MARKS.indexOf(bin.mark);
      const fill = width > 5 ? paints[bin.mark].wide : paints[bin.mark].narrow;
      const bar = { type: "rect", z2, shape: { x, y: y + inset, width, height: rowHeight - 2 * inset }, style: { fill } };
      if (rowHeight < LEAST_LABELLED_ROW) return bar;
      // Even an empty label is given, since ECharts reuses shapes and would keep the one before.
      const style = { text: this.barLabel(bin, width), width: width - 8, overflow: "truncate", ellipsis: "…", font, fill: inks[bin.mark] ?? "#fff" };
      return { ...bar, textContent: { type: "text", z2, style }, textConfig: { position: "insideLeft", distance: 4 } };
    };
  }

  /**
   * @param {Bin} bin
   * @param {number} width in pixels
   */
  barLabel({ attempt, count }, width) {
    if (count > 1 || width < 20) return "";
    const name = width > 80 ? this.run.name(this.run.attempts.test[attempt]).split(" › ").at(-1) : "";
    return `${this.run.retry(attempt) ? "↻ " : ""}${name}`.replace(/\s+/g, " ").trim();
  }

  bandPainter() {
    const [text, muted, alert, track, backgroundColor] = ["text", "muted", "incomplete", "mark-track", "card"].map(themeColour);
    const { fontFamily } = getComputedStyle(document.body);
    const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
    ruler.font = `600 12px ${fontFamily}`;
    return (/** @type {Item} */ { dataIndex, coordSys }, /** @type {Axes} */ axes) => {
      const { name, note, slow, start, end, top, rows } = this.layout.bands[dataIndex];
      const [[x, y], [right]] = [axes.coord([start, top]), axes.coord([end, top])];
      const noteX = coordSys.x + 12 + ruler.measureText(name).width;
      const children = [
        { type: "rect", shape: { x, y, width: right - x, height: rows * this.layout.rowHeight }, style: { fill: track } },
        { type: "text", x: coordSys.x + 2, y: y - 14, style: { text: name, fill: text, font: ruler.font, backgroundColor } },
        { type: "text", x: noteX, y: y - 14, style: { text: note, fill: slow ? alert : muted, font: `12px ${fontFamily}`, backgroundColor } },
      ];
      return { type: "group", children };
    };
  }

  rebin() {
    this.bins = this.binner.bins(this.from, this.to, this.chart.getWidth());
    const rough = (this.to - this.from) / 1000 / (this.chart.getWidth() / 130);
    const step = ROUND_SECONDS.find((seconds) => seconds >= rough) ?? 86400 * Math.ceil(rough / 86400);
    this.chart.setOption({ xAxis: { minInterval: step, maxInterval: step }, series: [{ data: this.bins.map(({ start, top }) => [start / 1000, top]) }] });
  }

  /** @param {Bin} bin */
  describe({ attempt: number, count, start, end }) {
    const { run } = this;
    const [attempt, test] = [run.attempt(number), run.attempts.test[number]];
    const { variant, group } = run.place(test);
    const when = `${formatDuration(end - start)}, from ${formatDuration(start)}`;
    if (count > 1) return tooltip(formatCount(count, `short ${attempt.status} attempt`), `Starting in ${group}`, when, whereItRan(attempt), "Click to zoom in");
    const retry = run.retry(number);
    return tooltip(
      run.name(test),
      joinFacts(variant, group),
      joinFacts(attempt.status, retry > 0 && `retry ${retry}`, when),
      whereItRan(attempt),
      attempt.status === "failed" && run.headlines[test],
    );
  }

  /** @param {Bin} bin */
  choose({ attempt, count, start, end }) {
    const margin = Math.max(end - start, 1) * 2;
    // Instant attempts never come apart, however far one zooms.
    if (count > 1 && this.to - this.from > 4 * margin) this.zoom(start - margin, end + margin);
    else location.assign(testsLink({ test: this.run.id(this.run.attempts.test[attempt]) }));
  }

  /** @param {string | undefined} action */
  step(action) {
    const { from, to } = this;
    const quarter = (to - from) / 4;
    if (action === "in") this.zoom(from + quarter, to - quarter);
    else if (action === "out") this.zoom(from - 2 * quarter, to + 2 * quarter);
    else if (action === "earlier") this.zoom(from - quarter, to - quarter);
    else if (action === "later") this.zoom(from + quarter, to + quarter);
    else this.zoom(0, this.span);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  zoom(from, to) {
    const length = Math.min(to - from, this.span);
    const start = Math.max(0, Math.min(from, this.span - length));
    this.chart.dispatchAction({ type: "dataZoom", start: (100 * start) / this.span, end: (100 * (start + length)) / this.span });
  }
}
