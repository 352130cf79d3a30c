import assert from "node:assert/strict";
import { DEMO, browserTest, folderOf, merge, open, shows } from "./harness.js";
import { junit } from "./inputs.js";

browserTest("the overview gives the verdict and groups failures by reason", async (t) => {
  const page = await open(t, merge(DEMO, "--title", "Shop nightly", "--commit", "0123456789abcdef", "--branch", "topic"));
  assert.equal(await page.title(), "Failed · Shop nightly");
  await shows(page, ".hero", "8 of 128 tests failed, for 3 reasons.", "0123456789", "topic", "wall time", "on 4 machines");
  await shows(page, ".reason.failed >> nth=0", "6 tests", /answered 503 Service Unavailable \(request \d+\)/, "pays with a credit card");
  await shows(page, ".reason.flaky", "suggests while typing", "2 attempts");
  await shows(page, ".side", "Perfect balance would have saved", "checkout.spec.ts bounds the run", "shard-3 started late");
  await page.getByRole("link", { name: "6 tests", exact: true }).click();
  await shows(page, "#matches", "6 of 128 tests");
});

browserTest("a missing shard is named, and the verdict is not a pass", async (t) => {
  const page = await open(t, merge(folderOf({ "shard-1-of-2/junit.xml": junit([{ name: "passes" }]) })));
  await shows(page, "#verdict", "Incomplete");
  await shows(page, ".problem", /shard 2 of 2/);
});

browserTest("the summary says why a flaky run is red", async (t) => {
  const flaky = `<testsuite><testcase name="wobbles"><flakyFailure message="too slow"/></testcase></testsuite>`;
  const page = await open(t, merge(folderOf({ "junit.xml": flaky }), "--fail-on-flaky"));
  await shows(page, ".hero", "Failed", "1 test passed only on a retry");
});

browserTest("a wait between shards is named", async (t) => {
  const shards = { "shard-1/junit.xml": junit([{ name: "early" }]), "shard-2/junit.xml": junit([{ name: "late" }], 599) };
  await shows(await open(t, merge(folderOf(shards))), ".side", "No test ran for about 9m 40s");
});

browserTest("a run without tests has every view", async (t) => {
  const page = await open(t, merge(folderOf({ "junit.xml": "<testsuites/>" })), { hash: "#tests" });
  await shows(page, "#matches", "0 tests");
  await page.getByRole("link", { name: "Timeline" }).click();
  await shows(page, "#timeline", "no timeline");
});

browserTest("failures that gather on one machine are pointed out, unless one file explains them", async (t) => {
  const run = (fileOf) => {
    const shard = (n) => Array.from({ length: 10 }, (_, i) => ({ name: `test ${n}.${i}`, file: fileOf(n, i), failure: n === 2 && "disk full" }));
    return merge(folderOf(Object.fromEntries([1, 2, 3, 4].map((n) => [`shard-${n}/junit.xml`, junit(shard(n))]))));
  };
  await shows(await open(t, run((n, i) => `${n}-${i}.js`)), "#overview", "Failures gather on shard-2");
  assert.equal(await (await open(t, run((n) => `${n}.js`))).getByText("Failures gather").count(), 0);
});
