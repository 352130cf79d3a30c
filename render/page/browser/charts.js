import assert from "node:assert/strict";
import { DEMO, browserTest, folderOf, merge, open, pointAtTimeline, shows } from "./harness.js";
import { junit } from "./inputs.js";

// The first machine runs 60 s and then 40 s. The second starts at 20 s, with 2,000 tests of 10 ms.
const quick = Array.from({ length: 2000 }, (_, i) => ({ name: `quick ${i}`, file: "quick.js", seconds: 0.01 }));
const first = junit([{ name: "long one", file: "long.js", seconds: 60 }, { name: "bad one", file: "bad.js", seconds: 40, failure: "it broke" }]);
const index = merge(folderOf({ "shard-1/junit.xml": first, "shard-2/junit.xml": junit(quick, 20) }));

browserTest("the timeline has tooltips and leads to the test", async (t) => {
  const page = await open(t, index, { hash: "#timeline" });
  await shows(page, "#timeline", "This is an estimate");
  const point = await pointAtTimeline(page, 0, 0.8);
  await shows(page, ".tooltip", "bad one", "failed", "40.0s", "it broke");
  await page.mouse.click(...point);
  await shows(page, "#detail", "bad one", "it broke");
});

browserTest("short tests are binned until zoomed", async (t) => {
  const page = await open(t, index, { hash: "#timeline" });
  await pointAtTimeline(page, 1, 0.3);
  await shows(page, ".tooltip", /\d+ short passed attempts/);
  for (const step of ["Zoom in", "Earlier", "Zoom in", "Zoom in", "Zoom in", "Zoom in", "Zoom in"]) await page.getByLabel(step).click();
  await page.waitForTimeout(200); // binning waits for the zoom to settle
  await pointAtTimeline(page, 1, 0.5025);
  await shows(page, ".tooltip", /^quick 17\d\d/);
});

browserTest("zooming in and out again leaves the timeline as it was", async (t) => {
  const page = await open(t, merge(DEMO), { hash: "#timeline" });
  async function pictureAfter(...buttons) {
    for (const name of buttons) await page.getByRole("button", { name }).click();
    await page.waitForTimeout(500); // binning waits for the zoom to settle
    return page.locator("#timeline canvas").first().evaluate((canvas) => canvas.toDataURL());
  }
  const whole = await pictureAfter("Whole run");
  assert.ok((await pictureAfter("Zoom in", "Zoom in")) !== whole);
  assert.ok((await pictureAfter("Whole run")) === whole);
});

browserTest("the machines view says where the time went", async (t) => {
  const page = await open(t, index, { hash: "#machines" });
  await shows(page, "#machines", "Perfect balance would have saved 40.0s", "long.js bounds the run", "shard-1 finished last", "shard-2 started late");
  await shows(page, "[aria-label='Time per machine'] tbody tr >> nth=1", /20.0s\s+0ms\s+1m 20s/);
  await page.locator("#machines summary").first().click();
  await shows(page, "#machines .ranking", /long.js[^]*1m 00s[^]*bad.js[^]*40.0s/);
  await page.locator("#machines canvas").nth(1).hover({ position: { x: 90, y: 150 } });
  await shows(page, ".tooltip", "2m 00s");
});

browserTest("a build without ECharts keeps the static charts and the rest of the script", async (t) => {
  const prepare = () => Object.defineProperty(window, "echarts", { set() {} });
  const page = await open(t, merge(folderOf({ "junit.xml": first })), { hash: "#timeline", prepare });
  await page.locator("#timeline svg.static .mark-failed").click();
  await shows(page, "#detail", "bad one", "it broke");
});
