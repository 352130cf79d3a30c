// Generated inputs, for what the demo run does not hold.
import { folderOf } from "./harness.js";

const START = Date.UTC(2026, 0, 5, 12);

/** Each test is {name, file, seconds, failure, output}, and needs only its name. */
export function junit(tests, startSecond = 0) {
  const cases = tests.map(({ name, file = "a.test.js", seconds = 1, failure, output }) => {
    const body = (failure ? `<failure message="${failure}"/>` : "") + (output ? `<system-out>${output}</system-out>` : "");
    return `<testcase name="${name}" file="${file}" time="${seconds}">${body}</testcase>`;
  });
  return `<testsuite name="suite" timestamp="${new Date(START + 1000 * startSecond).toISOString()}">${cases.join("\n")}</testsuite>`;
}

/** 30,000 tests, of which every hundredth fails and every tenth prints. */
export function largeRun() {
  const shard = (first) =>
    Array.from({ length: 15_000 }, (_, i) => first + i).map((n) => ({
      name: `case ${n} of many`,
      file: `file-${Math.floor(n / 500)}.test.js`,
      seconds: 0.01,
      failure: n % 100 === 99 && `connection refused on port ${4000 + n}`,
      output: n % 10 === 0 && `output of case ${n} ${"padding ".repeat(60)}`,
    }));
  return folderOf({ "shard-1/junit.xml": junit(shard(0)), "shard-2/junit.xml": junit(shard(15_000)) });
}

export const MARKUP = `</script><!--<img src=x onerror="window.ran=1">'"{a|b}&amp;`;
const PIXEL = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==", "base64");

/** Allure results with markup in every text, and an attachment of every kind. */
export function markupRun() {
  const marked = (what) => `${what} ${MARKUP}`;
  const attachment = (name, source, type) => ({ name: marked(name), source, type });
  const result = {
    uuid: "1",
    historyId: "1",
    name: marked("name"),
    description: marked("description"),
    status: "failed",
    statusDetails: { message: marked("message"), trace: marked("trace") },
    start: START,
    stop: START + 5000,
    labels: ["host", "thread", "suite", "tag", "owner"].map((name) => ({ name, value: marked(name) })),
    parameters: [{ name: "size", value: marked("parameter") }],
    links: [{ name: "script", url: "javascript:window.ran=1" }, { name: "ticket", url: "https://tracker.example/1" }],
    steps: [{ name: marked("step"), status: "failed", start: START, stop: START + 1000 }],
    attachments: [
      attachment("picture", "1-attachment.png", "image/png"),
      attachment("film", "2-attachment.webm", "video/webm"),
      attachment("page", "3-attachment.html", "text/html"),
      attachment("drawing", "4-attachment.svg", "image/svg+xml"),
      attachment("log", "5-attachment.txt", "text/plain"),
      attachment("lost", "6-attachment.png", "image/png"),
    ],
  };
  return folderOf({
    "1-result.json": JSON.stringify(result),
    "1-attachment.png": PIXEL,
    "2-attachment.webm": "not decoded by these tests",
    "3-attachment.html": "<script>opener.ran=1</script>",
    "4-attachment.svg": `<svg xmlns="http://www.w3.org/2000/svg" onload="opener.ran=1"/>`,
    "5-attachment.txt": marked("logged"),
    "categories.json": JSON.stringify([{ name: marked("category"), matchedStatuses: ["failed"] }]),
    "environment.properties": `browser=${marked("environment")}`,
  });
}
