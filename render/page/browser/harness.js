// Merges with the real command, and opens its reports in Chromium.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, extname, join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { NO_CHROMIUM, chromiumPath, launchChromium } from "../../../scripts/chromium.js";

export const DEMO = resolve("fixtures/demo");
const scratch = mkdtempSync(join(tmpdir(), "repmerge-page-"));
let browser;

after(async () => {
  await (await browser)?.close();
  rmSync(scratch, { recursive: true });
});

/** A test that needs Chromium. CI may not skip it. */
export function browserTest(name, body) {
  test(name, { skip: !chromiumPath && !process.env.CI && NO_CHROMIUM }, body);
}

/** Writes files into a new folder. */
export function folderOf(files = {}) {
  const folder = mkdtempSync(join(scratch, "f"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function repmerge(...args) {
  const { status, stdout, stderr, error } = spawnSync(resolve("bin/repmerge"), args, { cwd: scratch, env: { PATH: process.env.PATH }, encoding: "utf8" });
  assert.ok([0, 1, 3].includes(status), error ?? stderr);
  return stdout;
}

/** Returns the path of index.html. */
export function merge(...args) {
  const report = join(folderOf(), "report");
  repmerge("merge", "-o", report, ...args);
  return join(report, "index.html");
}

/**
 * Opens a file or an address. The test fails on any console error but those that `tolerate`
 * matches, and on any request that leaves the report.
 */
export async function open(t, place, { hash = "", tolerate = /^$/, prepare, ...options } = {}) {
  const url = place.startsWith("http") ? place : pathToFileURL(place).href;
  const context = await (await (browser ??= launchChromium())).newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  const faults = [];
  page.on("console", (message) => message.type() === "error" && !tolerate.test(message.text()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => [new URL(".", url).href, "blob:", "data:"].some((start) => request.url().startsWith(start)) || faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  if (prepare) await page.addInitScript(prepare);
  await page.goto(url + hash);
  return page;
}

/** Serves a report on loopback with Jenkins' default policy. */
export async function serveAsJenkins(t, index) {
  const types = { ".html": "text/html", ".css": "text/css", ".png": "image/png" };
  const server = createServer(({ url }, response) => {
    response.setHeader("Content-Security-Policy", "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';");
    response.setHeader("Content-Type", types[extname(url)] ?? "text/plain");
    response.end(url === "/favicon.ico" ? "" : readFileSync(join(dirname(index), url)));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/index.html`;
}

/** Waits until the visible text within a selector holds each of some strings or patterns. */
export async function shows(page, selector, ...wanted) {
  let text, missing;
  for (const deadline = Date.now() + 15_000; Date.now() < deadline; await page.waitForTimeout(25)) {
    text = (await page.locator(selector).filter({ visible: true }).allInnerTexts()).join("\n");
    missing = wanted.filter((piece) => !(piece instanceof RegExp ? piece.test(text) : text.includes(piece)));
    if (missing.length === 0) return;
  }
  assert.fail(`${selector} lacks ${missing.join(", ")} in:\n${text.slice(0, 3000)}`);
}

export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), [], page.url());
}

/** Hovers over the interactive timeline at a share of its width, in the first row of a band. */
export async function pointAtTimeline(page, band, share) {
  const canvas = page.locator("#timeline canvas").first();
  await canvas.waitFor();
  const { layout } = JSON.parse(await page.locator("#timeline script").textContent());
  const box = await canvas.boundingBox();
  const point = [box.x + share * box.width, box.y + box.height - layout.height + layout.bands[band].top + layout.rowHeight / 2];
  await page.mouse.move(...point, { steps: 2 });
  return point;
}
