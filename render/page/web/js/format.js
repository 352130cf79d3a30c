// These match package text, so that the script's figures read like the static ones.

/** @param {number} milliseconds */
export function formatDuration(milliseconds) {
  const whole = Math.round(milliseconds / 1000);
  const two = (/** @type {number} */ n) => String(Math.floor(n)).padStart(2, "0");
  if (milliseconds < 999.5) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < 59950) return `${(milliseconds / 1000).toFixed(1)}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${two(whole % 60)}s`;
  return `${Math.floor(whole / 3600)}h ${two((whole % 3600) / 60)}m`;
}

/** @param {number} n */
export function formatNumber(n) {
  return String(n).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function formatCount(n, noun) {
  return `${formatNumber(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** @param {...(string | false | undefined)} facts */
export function joinFacts(...facts) {
  return facts.filter(Boolean).join(" · ");
}
