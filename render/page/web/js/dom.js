/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Builds an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | undefined | (() => unknown)>} attributes functions are listeners
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (typeof value === "string") element.setAttribute(name, value);
    else if (value) element.setAttribute(name, "");
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** @param {string} id of an element that the templates always write */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} label
 * @param {() => string} content
 */
export function copyButton(label, content) {
  const button = el("button", { type: "button", "aria-live": "polite", click: copy }, label);
  async function copy() {
    try {
      await navigator.clipboard.writeText(content());
    } catch {
      // A page served over plain HTTP has no clipboard API.
      const field = el("textarea", {}, content());
      button.after(field);
      field.select();
      document.execCommand("copy");
      field.remove();
      button.focus();
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  }
  return button;
}

/**
 * @param {string} purpose
 * @param {string} command
 */
export function commandLine(purpose, command) {
  return el("div", { class: "command" }, el("span", { class: "muted" }, purpose), el("code", {}, command), copyButton("Copy", () => command));
}

/**
 * @param {string} title
 * @param {boolean} open
 * @param {() => Node} content built when first shown
 */
export function fold(title, open, content) {
  const details = el("details", { open }, el("summary", {}, title));
  if (open) details.append(content());
  else details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

/**
 * Runs an action once calls have paused.
 * @param {number} milliseconds
 * @param {() => void} action
 */
export function debounced(milliseconds, action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = window.setTimeout(action, milliseconds);
  };
}
