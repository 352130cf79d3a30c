import { ansiBlock, stripAnsi } from "./ansi.js";
import { attachmentList } from "./attachments.js";
import { el, fold } from "./dom.js";
import { formatDuration, joinFacts } from "./format.js";
import { statusIcon } from "./status.js";

/**
 * @param {Attempt} attempt
 * @param {AttemptDetail} detail
 * @param {{number: number, of: number, open: boolean, runStart: number}} context
 */
export function attemptSection(attempt, detail, { number, of, open, runStart }) {
  const section = fold("", open, () => attemptBody(attempt, detail, runStart));
  const status = attempt.timedOut ? "timed out" : attempt.status;
  section.className = `attempt ${attempt.status}`;
  section.firstElementChild?.append(
    el("span", { "aria-hidden": "true" }, statusIcon(attempt.status)),
    el("b", {}, of > 1 ? ` Attempt ${number} of ${of}: ${status} ` : ` Only attempt: ${status} `),
    el("span", { class: "muted" }, joinFacts(!attempt.untimed && formatDuration(attempt.duration), whereItRan(attempt))),
  );
  return section;
}

/** @param {Attempt} attempt */
export function whereItRan({ machine, shard, worker }) {
  return joinFacts(machine !== shard && machine, shard, worker && `worker ${worker}`);
}

/**
 * @param {Attempt} attempt
 * @param {AttemptDetail} detail
 * @param {number} runStart
 */
function attemptBody(attempt, detail, runStart) {
  const { type, message = "", trace = "", snippet, location, reason, steps, attachments, stdout, stderr } = detail;
  /** @type {(title: string, open: boolean, text?: string) => HTMLElement | false} */
  const textFold = (title, open, text) => Boolean(text) && fold(title, open, () => ansiBlock(text ?? ""));
  const error = type && !stripAnsi(message).includes(type) ? [type, message].filter(Boolean).join(": ") : message;
  return el(
    "div",
    { class: "body" },
    reason && el("p", {}, reason),
    error && ansiBlock(error, "message"),
    snippet && fold(location ? `Source: ${location}` : "Source", true, () => ansiBlock(snippet, "source")),
    textFold(location && !snippet ? `Stack trace: ${location}` : "Stack trace", !snippet, trace),
    attachments && attachmentList(attachments),
    steps && fold("Steps", true, () => stepTree(steps)),
    textFold("Standard output", true, stdout),
    textFold("Standard error", true, stderr),
    el("p", { class: "muted" }, joinFacts(startNote(attempt, runStart), detail.source && `from ${detail.source}`)),
  );
}

/**
 * @param {Attempt} attempt
 * @param {number} runStart
 */
function startNote({ start, estimated, machine }, runStart) {
  if (!runStart || !machine) return "No start time was recorded";
  const clock = new Date(runStart + start).toISOString().slice(0, 19).replace("T", " ");
  return `Started ${estimated ? "about " : ""}${clock} UTC, ${formatDuration(start)} into the run`;
}

/**
 * Steps that failed start unfolded.
 * @param {Step[]} steps depth first
 */
function stepTree(steps) {
  /** @type {HTMLElement[]} */
  const parents = [el("div", { class: "steps" })];
  steps.forEach((step, i) => {
    const hasChildren = steps[i + 1]?.depth > step.depth;
    const label = [statusIcon(step.failed ? "failed" : "passed"), el("span", {}, step.title), el("span", { class: "time" }, formatDuration(step.duration))];
    const node = hasChildren || step.error ? el("details", { open: step.failed && hasChildren }, el("summary", {}, label)) : el("p", {}, label);
    if (step.error && !(hasChildren && repeatsBelow(steps, i))) node.append(ansiBlock(step.error));
    parents[step.depth].append(node);
    parents[step.depth + 1] = node;
  });
  return parents[0];
}

/**
 * Whether a step's error is only that of a step within it.
 * @param {Step[]} steps
 * @param {number} index
 */
function repeatsBelow(steps, index) {
  for (let i = index + 1; steps[i]?.depth > steps[index].depth; i++) if (steps[i].error === steps[index].error) return true;
  return false;
}
