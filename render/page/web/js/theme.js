import { byId, el } from "./dom.js";

const THEME_KEY = "repmerge-theme";

/** Follows the system's theme until the reader picks one. */
export function setUpTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const announce = () => dispatchEvent(new Event("themechange"));
  withStorage((storage) => (dataset.theme = storage.getItem(THEME_KEY) ?? ""));
  system.addEventListener("change", announce);
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", () => {
    const theme = (dataset.theme ? dataset.theme === "dark" : system.matches) ? "light" : "dark";
    dataset.theme = theme;
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    announce();
  });
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed page has no storage, so the choice lasts until it is closed.
  }
}

/**
 * Resolves one of the style sheet's colours for a canvas.
 * @param {string} name
 */
export function themeColour(name) {
  const probe = document.body.appendChild(el("span", {}));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
