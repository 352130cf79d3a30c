/** @import { Run } from "./run.js" */
import { stripAnsi } from "./ansi.js";
import { whereItRan } from "./attempt.js";
import { joinFacts } from "./format.js";

/**
 * Describes a failure for an issue or a chat. Users' text goes only into code spans and blocks.
 * @param {Run} run
 * @param {TestDetail} detail
 * @param {number} index of the failed attempt
 */
export function failureAsMarkdown(run, { test, attempts = [], rerun, past }, index) {
  const { variant, group } = run.place(test);
  const all = run.attemptsOf(test);
  const { message, type, trace, snippet, location } = attempts[index] ?? {};
  return [
    `### ${codeSpan(run.name(test))}: ${run.outcome(test)}`,
    [
      `- Test: ${codeSpan(joinFacts(variant, location ?? group) || run.name(test))}`,
      `- Attempts: ${all.map((attempt) => attempt.status).join(", ")}`,
      `- Ran on: ${codeSpan(whereItRan(all[index]))}`,
      ...(past?.why ? [`- History: ${codeSpan(past.why)}`] : []),
    ].join("\n"),
    codeBlock(message ?? type),
    codeBlock(snippet),
    codeBlock(trace),
    codeBlock(rerun, "sh"),
  ].filter(Boolean).join("\n\n") + "\n";
}

/**
 * @param {string} text
 * @param {number} least
 */
function fenceFor(text, least) {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** @param {string} text */
function codeSpan(text) {
  const fence = fenceFor(text, 1);
  return [fence, stripAnsi(text).replace(/\s+/g, " "), fence].join(fence.length > 1 ? " " : "");
}

/** @param {string | undefined} text */
function codeBlock(text, language = "text") {
  const plain = stripAnsi(text ?? "").trimEnd();
  return plain && `${fenceFor(plain, 3)}${language}\n${plain}\n${fenceFor(plain, 3)}`;
}
