// Takes the README's picture. After make demo: node scripts/screenshot.js report/index.html docs/report.png
import { pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.js";

const [report, path] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, deviceScaleFactor: 1.5 });
await page.goto(pathToFileURL(report).href);
await page.screenshot({ path });
await browser.close();
