import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DEMO, browserTest, folderOf, merge, open, shows } from "./harness.js";
import { largeRun } from "./inputs.js";

const demo = merge(DEMO);

async function openTest(t, index, query, options) {
  const page = await open(t, index, { hash: `#tests?q=${encodeURIComponent(query)}`, ...options });
  await page.locator("#list .row").first().click();
  return page;
}

function alone(index) {
  const copy = join(folderOf(), "index.html");
  copyFileSync(index, copy);
  return copy;
}

const pictureWidths = (page) => page.locator("#detail img").evaluateAll((all) => Promise.all(all.map((img) => img.decode().then(() => img.naturalWidth))));

browserTest("search and filters live in the URL, and Back undoes them", async (t) => {
  const page = await open(t, demo, { hash: "#tests" });
  await shows(page, "#matches", /^128 tests/);
  await page.locator("#search").pressSequentially("PAYS card");
  await shows(page, "#matches", "6 of 128");
  await page.getByLabel("variant", { exact: true }).selectOption("mobile");
  await shows(page, "#matches", "3 of 128");
  await page.reload();
  await shows(page, "#matches", "3 of 128");
  assert.equal(await page.inputValue("#search"), "PAYS card");
  await page.goBack();
  await shows(page, "#matches", "6 of 128");
  await page.goBack();
  await shows(page, "#matches", /^128 tests/);

  await page.getByRole("button", { name: /^flaky/ }).click();
  await page.getByRole("button", { name: /^failed/ }).click();
  await shows(page, "#matches", "10 of 128");
  for (const [facet, value, count] of [["tag", "visual", 2], ["file", "reviews.spec.ts", 10], ["shard", "shard-1", 41]]) {
    await page.getByRole("button", { name: "Clear filters" }).click();
    await shows(page, "#matches", /^128 tests/);
    await page.getByLabel(facet, { exact: true }).selectOption(value);
    await shows(page, "#matches", `${count} of 128`);
  }
});

browserTest("the list sorts and groups", async (t) => {
  const page = await open(t, demo, { hash: "#tests" });
  await page.getByLabel("sort").selectOption("Sort: name");
  await shows(page, ".row >> nth=0", "adds an address");
  await page.getByLabel("group").selectOption("Group: file");
  await shows(page, ".row >> nth=0", "account.spec.ts", "16 tests");
  await page.locator(".row").first().click();
  await shows(page, ".row >> nth=1", "admin.spec.ts", "14 tests");
  await page.getByLabel("group").selectOption("Group: suite");
  await shows(page, ".row >> nth=0", "account.spec.ts › account");
});

browserTest("the keyboard reaches a test and leaves it", async (t) => {
  const page = await open(t, demo);
  await page.keyboard.press("/");
  await page.keyboard.type("@payments [desktop]");
  await shows(page, "#matches", "3 of 128");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await shows(page, "#detail h2", "pays with a saved card");
  await page.keyboard.press("j");
  await shows(page, "#detail h2", "pays with a gift card");
  await page.keyboard.press("Escape");
  await page.locator("#detail").waitFor({ state: "hidden" });
  await page.goBack();
  await shows(page, "#detail h2", "pays with a gift card");
});

browserTest("a test shows its attempts with their evidence, and copies as Markdown", async (t) => {
  const page = await openTest(t, demo, "coupon desktop", { permissions: ["clipboard-read", "clipboard-write"] });
  await shows(page, "#detail", "Attempt 1 of 2: failed", "Attempt 2 of 2: failed", "shard-1", "pricing", "cart.spec.ts");
  await shows(page, "#detail .ansi-red", "$", "80");
  await shows(page, "#detail .steps", "open a cart of three products", "check the total");
  await shows(page, "#detail", "200 POST /cart/coupons", /npx playwright show-trace attachments\/\S+\.zip/, "npx playwright test");
  assert.deepEqual(await pictureWidths(page), [720]);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  const markdown = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(markdown, /^### `cart › applies a 10% coupon`: failed\n[^]*```text\n[^]*Received: +"\$80.00"/);
  assert.ok(!markdown.includes("\x1b"));
});

browserTest("expected and actual pictures stand side by side", async (t) => {
  const page = await openTest(t, demo, "designed mobile");
  await shows(page, ".comparison", /expected[^]*actual[^]*diff/);
  const tops = await page.locator(".comparison img").evaluateAll((all) => all.map((img) => img.offsetTop));
  assert.deepEqual(tops, [tops[0], tops[0], tops[0]]);
  await page.getByText("Slide from expected to actual").click();
  await page.getByRole("slider").fill("20");
  assert.equal(await page.locator(".slider img").last().evaluate((img) => img.style.clipPath), "inset(0px 0px 0px 20%)");
});

browserTest("a small report's tests need only index.html, and a single file has the attachments too", async (t) => {
  const plain = await openTest(t, alone(demo), "reviews writes", { tolerate: /ERR_FILE_NOT_FOUND/ });
  await shows(plain, "#detail", "POST /session");
  const page = await openTest(t, alone(merge(DEMO, "--single-file")), "coupon desktop");
  await page.locator("#detail img[src]").waitFor();
  assert.deepEqual(await pictureWidths(page), [720]);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download trace" }).click()]);
  assert.equal(readFileSync(await download.path(), "latin1").slice(0, 2), "PK");
});

browserTest("a large run draws only visible rows, and loads details from beside the page", async (t) => {
  const index = merge(largeRun());
  const page = await open(t, index);
  await shows(page, ".reason", "300 tests", "connection refused on port 4099");
  await page.getByRole("link", { name: "Tests", exact: true }).click();
  await shows(page, "#matches", "30,000 tests");
  assert.ok((await page.locator(".row").count()) < 40);
  await page.locator("#list").press("End");
  await shows(page, ".cursor", /case \d+ of many/);
  await page.fill("#search", '"case 29990 "');
  await shows(page, "#matches", "1 of 30,000");
  await page.locator(".row").click();
  await shows(page, "#detail", "output of case 29990");

  const lone = await open(t, alone(index), { hash: "#tests", tolerate: /ERR_FILE_NOT_FOUND/ });
  await shows(lone, "#matches", "Download the whole report");
});
