import assert from "node:assert/strict";
import { browserTest, merge, open, pointAtTimeline, shows } from "./harness.js";
import { MARKUP, markupRun } from "./inputs.js";

const marked = (...names) => names.map((name) => `${name} ${MARKUP}`);

for (const flags of [[], ["--single-file"]]) {
  browserTest(`markup stays text everywhere ${flags}`, async (t) => {
    const page = await open(t, merge(markupRun(), "--title", `title ${MARKUP}`, "--branch", `branch ${MARKUP}`, ...flags));
    await shows(page, "body", ...marked("title", "branch", "name", "message", "category", "environment"));

    await page.getByRole("link", { name: "Machines", exact: true }).click();
    await shows(page, "#machines", ...marked("host"));
    await page.getByRole("link", { name: "Timeline", exact: true }).click();
    const point = await pointAtTimeline(page, 0, 0.5);
    await shows(page, ".tooltip", ...marked("name", "host", "message"));

    await page.mouse.click(...point);
    await page.getByText("Contents").click();
    await shows(page, "#detail", ...marked("name", "description", "message", "trace", "host", "tag", "owner", "parameter", "step", "picture", "logged"));
    await shows(page, "#detail", `lost ${MARKUP}: unavailable`);
    assert.equal(await page.locator("#detail video[src][controls]").count(), 1);
    assert.deepEqual(await page.locator("#detail dd a").allInnerTexts(), ["https://tracker.example/1"]);
    assert.equal(await page.locator("#detail a[download]").count(), 2, "HTML and SVG are only downloaded");
    assert.equal(await page.locator("[onerror], iframe, object").count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  });
}
