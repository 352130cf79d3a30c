/** @import { Run } from "./run.js" */

const MOST_BINS = 5000; // roughly; more make zooming slow

/** Turns a run's attempts into as many bars as a stretch of the timeline has room for. */
export class Binner {
  /**
   * @param {Run} run
   * @param {TimelineUpgrade["layout"]} layout
   */
  constructor(run, { bands, rowHeight }) {
    this.run = run;
    /** @type {Map<number, {top: number, attempts: number[]}>} */
    this.lanes = new Map();
    for (const { lanes, top, rows } of bands) {
      lanes.forEach((lane, i) => this.lanes.set(lane, { top: top + (i % rows) * rowHeight, attempts: [] }));
    }
    const { lane, start } = run.attempts;
    lane.forEach((number, attempt) => this.lanes.get(number)?.attempts.push(attempt));
    for (const { attempts } of this.lanes.values()) attempts.sort((a, b) => start[a] - start[b]);
  }

  /**
   * @param {number} from in milliseconds
   * @param {number} to
   * @param {number} width in pixels
   * @returns {Bin[]}
   */
  bins(from, to, width) {
    const { start, duration, test } = this.run.attempts;
    const pixel = (to - from) / width;
    const shortest = pixel * Math.max(3, (this.lanes.size * width) / MOST_BINS);
    /** @type {Bin[]} */
    const bins = [];
    for (const { top, attempts } of this.lanes.values()) {
      /** @type {Record<string, Bin>} */
      const latest = {};
      let [file, pass] = ["", "passed-next"];
      for (const attempt of attempts) {
        const end = start[attempt] + duration[attempt];
        const { group } = this.run.place(test[attempt]);
        const kind = this.markOf(attempt);
        const bin = latest[kind];
        // Short attempts join until they make a bar worth drawing. A long one always stands alone.
        const joins = bin && bin.end - bin.start < shortest && duration[attempt] < shortest && start[attempt] - bin.end < Math.max(pixel, shortest / 8);
        if (kind === "passed" && group !== file && !joins) [file, pass] = [group, pass === "passed" ? "passed-next" : "passed"];
        if (end < from || start[attempt] > to) continue;
        if (joins) {
          bin.end = Math.max(bin.end, end);
          bin.count++;
        } else {
          latest[kind] = { start: start[attempt], end, top, mark: kind === "passed" ? pass : kind, attempt, count: 1 };
          bins.push(latest[kind]);
        }
      }
    }
    return bins;
  }

  /** @param {number} attempt */
  markOf(attempt) {
    const status = this.run.attemptStatus(attempt);
    if (status === "failed" || status === "incomplete") return status;
    return this.run.retry(attempt) ? "retry" : "passed";
  }
}
