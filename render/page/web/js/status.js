import { el } from "./dom.js";

/** @type {Status[]} In the order of result.Status. */
export const STATUSES = ["incomplete", "passed", "failed", "skipped", "flaky", "quarantined"];

/** @type {Status[]} */
export const WORST_FIRST = ["failed", "incomplete", "flaky", "quarantined", "passed", "skipped"];

const GLYPHS = { incomplete: "?", passed: "✓", failed: "✕", skipped: "–", flaky: "↻", quarantined: "Q" };

/** @param {Status} status */
export function isTroubled(status) {
  return status !== "passed" && status !== "skipped";
}

/** @param {Status} status */
export function statusIcon(status) {
  return el("span", { class: `icon ${status}`, role: "img", "aria-label": status }, GLYPHS[status]);
}

/**
 * @param {string} title
 * @param {Status[]} statuses oldest first
 */
export function outcomeStrip(title, statuses) {
  return el(
    "span",
    { class: "outcomes", role: "img", title, "aria-label": `${title}: ${statuses.join(", ")}` },
    statuses.map((status) => el("i", { class: status }, GLYPHS[status])),
  );
}
