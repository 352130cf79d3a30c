// Uses the report at the given path in Chromium, and prints how long each step took. page.go runs it.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../scripts/chromium.js";

const SEARCHES = ["s", "seat", "saves the fare", "refused", "nothing has this"];

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });

/**
 * Times an action in the page, until a frame has been drawn in which `ready` matches.
 * @param {{click?: string, search?: string, ready: string, settle?: number}} step
 */
function time(step) {
  return page.evaluate(async ({ click, search, ready, settle = 0 }) => {
    const pause = (/** @type {number} */ milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
    const start = click || search ? performance.now() : 0; // else from the start of loading
    if (click) /** @type {HTMLElement} */ (document.querySelector(click)).click();
    if (search) {
      const routed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
      Object.assign(/** @type {HTMLElement} */ (document.getElementById("search")), { value: search }).dispatchEvent(new Event("input"));
      await routed;
    }
    await pause(settle);
    while (!document.querySelector(ready)) await pause(1);
    await new Promise(requestAnimationFrame);
    await pause(0);
    return performance.now() - start;
  }, step);
}

await page.goto(pathToFileURL(process.argv[2]).href);
const failures = await time({ ready: ".reason .message" });
const list = await time({ click: "[data-view=tests]", ready: ".row" });
const test = await time({ click: ".row", ready: "#detail .message" });
const searches = [];
for (const search of SEARCHES) searches.push(await time({ search, ready: "#list" }));
const timeline = await time({ click: "[data-view=timeline]", ready: "#timeline canvas" });
const zoom = await time({ click: "[data-zoom=in]", ready: "#timeline canvas", settle: 61 }); // binning waits for 60 ms
console.log(JSON.stringify({ failures, list, test, search: Math.max(...searches), timeline, zoom }));
await browser.close();
