import assert from "node:assert/strict";
import { DEMO, assertAccessible, browserTest, merge, open, serveAsJenkins, shows } from "./harness.js";

const demo = merge(DEMO);
const POLICY_NOTICE = /Content Security Policy|sandboxed/;

async function assertReadable(page) {
  await shows(page, "body", "Failed", "8 of 128 tests failed", "503 Service Unavailable", "pays with a credit card", "Perfect balance");
  const heights = await page.locator("svg.static").evaluateAll((all) => all.map((svg) => svg.getBoundingClientRect().height));
  assert.deepEqual(heights.map((height) => height > 200), [true, true, true]);
  assert.equal(await page.locator("#timeline .static .mark-failed").count(), 18);
  assert.equal(await page.locator("button, input").filter({ visible: true }).count(), 0);
}

browserTest("without scripts the verdict, the failures and the charts are there", async (t) => {
  const page = await open(t, demo, { javaScriptEnabled: false });
  await assertReadable(page);
  await shows(page, ".names li >> nth=1", "pays with a saved card", "shard-1", /request \d+/);
});

browserTest("under Jenkins' policy they are there too, and styled", async (t) => {
  const page = await open(t, await serveAsJenkins(t, demo), { tolerate: POLICY_NOTICE });
  await assertReadable(page);
  assert.equal(await page.locator(".hero").evaluate((hero) => getComputedStyle(hero).display), "flex");
});

browserTest("under Jenkins' policy a single file reads without any styles", async (t) => {
  await assertReadable(await open(t, await serveAsJenkins(t, merge(DEMO, "--single-file")), { tolerate: POLICY_NOTICE }));
});

async function eachView(page, check) {
  await check();
  await page.locator(".names").getByText("applies a 10% coupon").click();
  await shows(page, "#detail", "Standard output");
  await check();
  for (const [name, ready] of [["Tests", ".row"], ["Timeline", "#timeline canvas"], ["Machines", "#machines canvas"]]) {
    await page.getByRole("navigation").getByRole("link", { name }).click();
    await page.locator(ready).first().waitFor();
    await check();
  }
}

for (const colorScheme of ["light", "dark"]) {
  browserTest(`axe finds nothing serious in the ${colorScheme} theme`, async (t) => {
    const page = await open(t, demo, { colorScheme });
    await eachView(page, () => assertAccessible(page));
  });
}

browserTest("no view is wider than a phone", async (t) => {
  const page = await open(t, demo, { viewport: { width: 360, height: 740 } });
  await eachView(page, async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, page.url()));
});

browserTest("the theme button overrides the system's, and is remembered", async (t) => {
  const page = await open(t, demo, { colorScheme: "dark", hash: "#timeline" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(14, 17, 23)");
  await page.locator("#theme").click();
  await page.reload();
  assert.equal(await background(), "rgb(245, 246, 249)");
});
