// Starts the machine's own Chromium, for the browser tests, the page benchmark and the README's picture.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

export const NO_CHROMIUM = "Chromium is not on PATH: install it, or set CHROMIUM to its path";

export const chromiumPath =
  process.env.CHROMIUM ||
  [...NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name))), MAC_CHROME].find(existsSync);

export function launchChromium() {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  return chromium.launch({ executablePath: chromiumPath, args: ["--disable-gpu"] });
}
