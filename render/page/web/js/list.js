import { el } from "./dom.js";

const ROW_HEIGHT = 46; // as in tests.css
// Browsers cap an element's height, so in a longer list a pixel of scrolling stands for several.
const MOST_PIXELS = 8_000_000;

/**
 * A list box that draws only its visible rows.
 * @template Item
 */
export class VirtualList {
  /** @type {Item[]} */
  rows = [];
  cursor = 0;

  /**
   * @param {HTMLElement} box
   * @param {{draw: (row: Item) => HTMLElement, choose: (row: Item) => void, moved: () => void}} handlers
   */
  constructor(box, handlers) {
    this.box = box;
    this.handlers = handlers;
    this.pane = el("div", { class: "pane" });
    this.spacer = el("div", { class: "spacer" }, this.pane);
    box.append(this.spacer);
    box.addEventListener("scroll", () => this.draw());
    box.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(box);
  }

  /** @param {Item[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.spacer.style.height = `${Math.min(rows.length * ROW_HEIGHT, MOST_PIXELS)}px`;
    this.draw();
  }

  /** How many pixels of rows one pixel of scrolling stands for. */
  get scale() {
    const [full, visible] = [this.rows.length * ROW_HEIGHT, this.box.clientHeight];
    return full > MOST_PIXELS ? (full - visible) / (MOST_PIXELS - visible) : 1;
  }

  draw() {
    const offset = this.box.scrollTop * this.scale;
    const first = Math.max(0, Math.floor(offset / ROW_HEIGHT) - 4);
    const visible = this.rows.slice(first, Math.ceil((offset + this.box.clientHeight) / ROW_HEIGHT) + 4);
    this.pane.style.top = `${this.box.scrollTop - offset + first * ROW_HEIGHT}px`;
    this.pane.replaceChildren(...visible.map((row, i) => this.option(row, first + i)));
    if (this.cursor >= first && this.cursor < first + visible.length) this.box.setAttribute("aria-activedescendant", `row-${this.cursor}`);
    else this.box.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {Item} row
   * @param {number} index
   */
  option(row, index) {
    const option = this.handlers.draw(row);
    Object.assign(option, { id: `row-${index}`, role: "option", ariaPosInSet: index + 1, ariaSetSize: this.rows.length });
    option.classList.toggle("cursor", index === this.cursor);
    option.addEventListener("click", () => {
      this.cursor = index;
      this.handlers.choose(row);
    });
    return option;
  }

  /** @param {number} index */
  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.rows.length - 1));
    const top = this.cursor * ROW_HEIGHT;
    const [least, most] = [top + ROW_HEIGHT - this.box.clientHeight, top].map((pixels) => pixels / this.scale);
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, least), most);
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || this.rows.length === 0) return;
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    if (step) {
      this.moveTo(this.cursor + step);
      this.handlers.moved();
    } else if (event.key === "Enter" || event.key === " ") {
      this.handlers.choose(this.rows[this.cursor]);
    } else {
      return;
    }
    event.preventDefault();
  }
}
