import assert from "node:assert/strict";
import { join } from "node:path";
import { assertAccessible, browserTest, folderOf, merge, open, repmerge, shows } from "./harness.js";
import { junit } from "./inputs.js";

const RUNS = 30;
const steady = Array.from({ length: 40 }, (_, i) => ({ name: `steady ${i}` }));
const results = (run, ...more) =>
  junit([...steady, { name: "wobbles &lt;b&gt;", failure: run % 3 === 0 && "timed out" }, { name: "rots", failure: run > 22 && "wrong sum" }, ...more], run * 3600);

function history() {
  const runs = Array.from({ length: RUNS }, (_, run) => run);
  const rows = runs.map((run) => `run-${run}\t${run}\tcommit${run}\tmain\t${new Date(Date.UTC(2026, 0, 5, 12 + run)).toISOString()}\n`);
  const folder = folderOf({
    ...Object.fromEntries(runs.map((run) => [`run-${run}/junit.xml`, results(run, { name: "regresses" }, { name: "retired" })])),
    "runs.tsv": `dir\trun_id\tcommit\tbranch\ttime\n${rows.join("")}`,
  });
  repmerge("history", "import", join(folder, "runs.tsv"), "--history", join(folder, "history"));
  return join(folder, "history");
}

browserTest("with a history, each failure says whether it is new", async (t) => {
  const input = folderOf({ "junit.xml": results(RUNS, { name: "regresses", failure: "null pointer" }, { name: "newcomer" }) });
  const page = await open(t, merge(input, "--history", history(), "--run-id", "latest", "--commit", "abc", "--branch", "topic"));
  await shows(page, ".summary", "New in this run: 1");
  await shows(page, ".reason >> nth=0", "regresses", "1 new");
  await shows(page, "#overview", "known flake", "already broken", /Added[^]*newcomer/, /Removed[^]*retired/);
  await assertAccessible(page);
  await page.locator(".names").getByText("rots").click();
  await shows(page, "#detail", "already broken");
  assert.match(await page.locator("#detail .outcomes").getAttribute("aria-label"), /passed, failed, failed/);
});

browserTest("the dashboard shows flaky and broken tests, with or without scripts", async (t) => {
  const path = join(folderOf(), "flakes.html");
  repmerge("flakes", "--history", history(), "--format", "html", "-o", path);
  const still = await open(t, path, { javaScriptEnabled: false });
  await shows(still, "main", "1 flaky, 1 broken", "44 tests over 30 runs", "wobbles <b>", "10 of 30 runs", "commit23");
  assert.equal(await still.locator("svg.static").count(), 2);
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(t, path, { colorScheme });
    assert.equal(await page.locator("canvas").count(), 2);
    await assertAccessible(page);
    await page.getByLabel("Search tests").fill("wrong sum");
    assert.equal(await page.locator("[data-test]:visible").count(), 1);
  }
});
