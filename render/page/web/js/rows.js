/** @import { Run } from "./run.js" */
import { el } from "./dom.js";
import { formatCount, formatDuration, formatNumber, joinFacts } from "./format.js";
import { outcomeStrip, statusIcon } from "./status.js";

/**
 * @param {Run} run
 * @param {number} test
 * @param {boolean} selected
 */
export function testRow(run, test, selected) {
  const { variant, group, className } = run.place(test);
  const attempts = run.attemptsOf(test);
  const inner = className !== group && !run.name(test).includes(className) && className;
  return el(
    "div",
    { class: `row ${run.outcome(test)}`, "aria-selected": String(selected) },
    statusIcon(run.outcome(test)),
    el("div", { class: "what" }, el("div", { class: "name" }, run.name(test)), el("div", { class: "muted" }, joinFacts(variant, group, inner))),
    el("div", { class: "headline" }, run.headlines[test]),
    el("div", { class: "trail" }, attempts.length > 1 && outcomeStrip("Attempts", attempts.slice(-6).map((attempt) => attempt.status))),
    el("div", { class: "time" }, attempts.every((attempt) => attempt.untimed) ? "" : formatDuration(run.tests.duration[test])),
  );
}

/** @param {Group} group */
export function groupRow(group) {
  return el(
    "div",
    { class: "row group", "aria-selected": "false" },
    el("span", { class: "twisty", role: "img", "aria-label": group.open ? "unfolded" : "folded" }, group.open ? "▾" : "▸"),
    el("div", { class: "what" }, el("div", { class: "name" }, group.name)),
    group.troubled > 0 && el("span", { class: "chip new" }, `${formatNumber(group.troubled)} to look at`),
    el("span", { class: "muted" }, formatCount(group.tests.length, "test")),
    el("div", { class: "time" }, formatDuration(group.duration)),
  );
}
