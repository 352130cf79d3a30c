import { el } from "./dom.js";

// Control sequences, of which those that end in "m" set the style, and operating system commands.
// eslint-disable-next-line no-control-regex
const ESCAPE = /\x1b(?:\[([0-?]*)[ -/]*([@-~])|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[@-Z\\-_])/g;
const COLOURS = ["grey", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/** @typedef {{colour?: string, background?: string, weight?: string, italic?: string, underline?: string, inverse?: string}} AnsiStyle */

/** @type {Record<number, AnsiStyle>} */
const SIMPLE_CODES = {
  1: { weight: "bold" },
  2: { weight: "dim" },
  3: { italic: "italic" },
  4: { underline: "underline" },
  7: { inverse: "inverse" },
  22: { weight: "" },
  23: { italic: "" },
  24: { underline: "" },
  27: { inverse: "" },
  39: { colour: "" },
  49: { background: "" },
};

/** @param {string} text */
export function stripAnsi(text) {
  return text.replace(ESCAPE, "");
}

/**
 * Shows terminal output with its colours, in shades that are readable in either theme.
 * @param {string} text
 * @param {string} [className]
 */
export function ansiBlock(text, className) {
  const block = el("pre", { class: className, tabindex: "0" });
  /** @type {AnsiStyle} */
  let style = {};
  let from = 0;
  /** @param {number} to */
  function appendUpTo(to) {
    const classes = Object.values(style).filter(Boolean).map((name) => `ansi-${name}`).join(" ");
    if (to > from) block.append(classes ? el("span", { class: classes }, text.slice(from, to)) : text.slice(from, to));
  }
  for (const escape of text.matchAll(ESCAPE)) {
    appendUpTo(escape.index);
    from = escape.index + escape[0].length;
    if (escape[2] === "m") style = restyled(style, escape[1].split(/[;:]/).map(Number));
  }
  appendUpTo(text.length);
  return block;
}

/**
 * @param {AnsiStyle} style
 * @param {number[]} codes
 */
function restyled(style, codes) {
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const [tens, unit] = [Math.floor(code / 10), code % 10];
    if (code === 0) style = {};
    else if (code in SIMPLE_CODES) style = { ...style, ...SIMPLE_CODES[code] };
    else if ([3, 4, 9, 10].includes(tens)) {
      const colour = unit === 8 ? nearestColour(codes) : COLOURS[unit];
      style = tens === 3 || tens === 9 ? { ...style, colour } : { ...style, background: `on-${colour}` };
    }
  }
  return style;
}

/**
 * Takes a colour of 256, or one of 24 bits, from the codes, and names the nearest of the eight.
 * @param {number[]} codes
 */
function nearestColour(codes) {
  let levels;
  if (codes.shift() === 5) {
    const index = codes.shift() ?? 0;
    if (index < 16) return COLOURS[index % 8];
    levels = index > 231 ? [0, 0, 0] : [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  } else {
    levels = codes.splice(0, 3);
  }
  const brightest = Math.max(...levels);
  return COLOURS[levels.reduce((bits, level, i) => (level > brightest * 0.6 ? bits | (1 << i) : bits), 0)];
}
