/** @import { Run } from "./run.js" */
import { attemptSection } from "./attempt.js";
import { commandLine, copyButton, el } from "./dom.js";
import { formatDuration } from "./format.js";
import { failureAsMarkdown } from "./markdown.js";
import { navigate, testsLink } from "./route.js";
import { outcomeStrip, statusIcon } from "./status.js";

/**
 * Everything about one test.
 * @param {Run} run
 * @param {TestDetail} detail
 */
export function testPage(run, detail) {
  const { test } = detail;
  const [outcome, attempts] = [run.outcome(test), run.attemptsOf(test)];
  const lastFailure = attempts.findLastIndex((attempt) => attempt.status === "failed");
  const decisive = lastFailure < 0 ? attempts.length - 1 : lastFailure;
  const header = el(
    "div",
    { class: "heading" },
    el("h2", {}, statusIcon(outcome), " ", run.name(test)),
    lastFailure >= 0 && copyButton("Copy as Markdown", () => failureAsMarkdown(run, detail, lastFailure)),
    el("button", { type: "button", click: () => navigate({ test: null }) }, "Close"),
  );
  return [
    header,
    testFacts(run, test),
    detail.past && pastNote(detail.past),
    detail.description && el("p", { class: "description" }, detail.description),
    propertyList(detail),
    detail.rerun && commandLine("Run it again", detail.rerun),
    ...attempts.map((attempt, i) =>
      attemptSection(attempt, detail.attempts?.[i] ?? {}, { number: i + 1, of: attempts.length, open: i === decisive, runStart: run.startTime }),
    ),
  ].filter((node) => node instanceof Node);
}

/**
 * @param {Run} run
 * @param {number} test
 */
function testFacts(run, test) {
  const { variant, suite, className, file, group } = run.place(test);
  const line = run.tests.line[test];
  const [, category] = run.reasons[run.tests.reason[test]];
  /** @type {(params: Record<string, string>, text: string) => HTMLElement} */
  const chip = (params, text) => el("a", { class: "chip", href: testsLink(params) }, text);
  return el(
    "p",
    { class: "chips" },
    el("span", { class: `badge ${run.outcome(test)}` }, run.outcome(test)),
    group && el("a", { href: testsLink({ file: group }) }, file && line ? `${file}:${line}` : group),
    [...new Set([suite, className])].filter((name) => name && name !== group).map((name) => el("span", { class: "muted" }, name)),
    variant && chip({ variant }, variant),
    category && chip({ category }, category),
    run.tags.get(test)?.map((tag) => chip({ tag }, `@${tag}`)),
    run.tests.duration[test] > 0 && el("span", { class: "muted" }, formatDuration(run.tests.duration[test])),
  );
}

/** @param {NonNullable<TestDetail["past"]>} past */
function pastNote({ standing, why, recent, quarantine, new_signature: newSignature }) {
  return el(
    "p",
    { class: "chips callout" },
    standing && el("span", { class: `chip ${standing}` }, standing.replace("-", " ")),
    newSignature && el("span", { class: "chip new" }, "an error that its quarantine entry has not seen"),
    recent && outcomeStrip("Recent runs, oldest first", recent),
    [why, quarantine].map((sentence) => sentence && el("span", {}, sentence)),
  );
}

/** @param {TestDetail} detail */
function propertyList({ parameters = [], annotations = [], links = [] }) {
  const pairs = [...parameters, ...annotations, ...links].flatMap(({ name, value }) => [
    el("dt", {}, name),
    el("dd", {}, /^https?:\/\/\S+$/i.test(value) ? el("a", { href: value, target: "_blank", rel: "noopener" }, value) : value),
  ]);
  return pairs.length > 0 && el("dl", { class: "pairs" }, pairs);
}
