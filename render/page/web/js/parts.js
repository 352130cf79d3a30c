import { el } from "./dom.js";

/**
 * Loads a part of the data that parts.go wrote, from this page or from a script beside it.
 * @param {string} name
 * @returns {Promise<unknown>}
 */
export function loadPart(name) {
  const inline = document.getElementById(`part-${name}`);
  if (inline) return Promise.resolve(JSON.parse(inline.textContent ?? ""));
  return new Promise((resolve, reject) => {
    const src = `page/${name}.js`;
    const script = el("script", {
      src,
      load() {
        script.remove();
        resolve(script.reportPart);
      },
      error() {
        script.remove();
        reject(new Error(`This needs ${src}, which is not beside index.html. Download the whole report, or merge with --single-file.`));
      },
    });
    document.head.append(script);
  });
}

/** @param {unknown} error */
export function errorNotice(error) {
  return el("span", { class: "notice" }, error instanceof Error ? error.message : String(error));
}
