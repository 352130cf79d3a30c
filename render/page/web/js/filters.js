/** @import { Run } from "./run.js" */
import { byId, el } from "./dom.js";
import { FACETS } from "./facets.js";
import { formatNumber } from "./format.js";
import { currentRoute, navigate } from "./route.js";
import { STATUSES, WORST_FIRST, statusIcon } from "./status.js";

const MOST_CHOICES = 2000;

/**
 * A control shows its part of the URL, and changes it.
 * @typedef {{element: HTMLElement, show: (params: URLSearchParams, counts: number[]) => void}} Control
 */

/**
 * Fills the bar above the list.
 * @param {Run} run
 * @returns {Control["show"]}
 */
export function setUpFilters(run) {
  const statuses = WORST_FIRST.filter((status) => run.tests.outcome.includes(STATUSES.indexOf(status))).map(statusToggle);
  const menus = [
    ...facetMenus(run),
    menu("sort", "Sort: worst first", ["slowest", "name", "file", "start"], (value) => `Sort: ${value}`),
    menu("group", "Group: none", ["file", "suite", "error"], (value) => `Group: ${value}`),
    reasonChip(run),
    clearButton(),
  ];
  byId("statuses").append(...statuses.map((control) => control.element));
  byId("facets").append(...menus.map((control) => control.element));
  const controls = [searchBox(), ...statuses, ...menus];
  return (params, counts) => controls.forEach((control) => control.show(params, counts));
}

/** @returns {Control} */
function searchBox() {
  const element = /** @type {HTMLInputElement} */ (byId("search"));
  // Back undoes a search, not each of its letters.
  const search = () => navigate({ q: element.value || null }, { replace: element.value !== "" && currentRoute().params.has("q") });
  element.addEventListener("input", search);
  if (element.value) search(); // typed while the tests were loading
  return {
    element,
    show(params) {
      const query = params.get("q") ?? "";
      if (element.value !== query) element.value = query;
    },
  };
}

/**
 * @param {Status} status
 * @returns {Control}
 */
function statusToggle(status) {
  const chosen = () => currentRoute().params.get("status")?.split(",") ?? [];
  const count = el("b", {});
  const element = el("button", { type: "button", click: toggle }, el("span", { "aria-hidden": "true" }, statusIcon(status)), ` ${status} `, count);
  function toggle() {
    const next = chosen().includes(status) ? chosen().filter((other) => other !== status) : [...chosen(), status];
    navigate({ status: next.join(",") || null });
  }
  return {
    element,
    show(_, counts) {
      element.ariaPressed = String(chosen().includes(status));
      count.textContent = formatNumber(counts[STATUSES.indexOf(status)]);
    },
  };
}

/** @param {Run} run */
function facetMenus(run) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return FACETS.map(({ name, values }) => {
    const choices = [...new Set(values(run))].slice(0, MOST_CHOICES).sort(compare);
    const pointless = name === "tag" || name === "category" ? choices.length === 0 : choices.length < 2;
    const repeatsShards = name === "machine" && choices.every((choice) => run.shards.includes(choice));
    return menu(name, `Any ${name}`, pointless || repeatsShards ? [] : choices, (value) => value || `No ${name}`);
  });
}

/**
 * A menu without choices shows only while a link has set its parameter.
 * @param {string} name
 * @param {string} unset
 * @param {string[]} choices
 * @param {(value: string) => string} label
 * @returns {Control}
 */
function menu(name, unset, choices, label) {
  const values = [null, ...choices];
  /** @type {HTMLSelectElement} */
  const element = el(
    "select",
    { "aria-label": name, change: () => navigate({ [name]: values[element.selectedIndex] }) },
    el("option", {}, unset),
    choices.map((choice) => el("option", {}, label(choice))),
    choices.length === MOST_CHOICES && el("option", { disabled: true }, "Search to find others"),
  );
  return {
    element,
    show(params) {
      const value = params.get(name);
      if (value !== null && !values.includes(value)) element.add(el("option", {}, label(value)), values.push(value) - 1);
      element.selectedIndex = values.indexOf(value);
      element.hidden = choices.length === 0 && value === null;
      element.classList.toggle("set", value !== null);
    },
  };
}

/**
 * @param {Run} run
 * @returns {Control}
 */
function reasonChip(run) {
  const element = el("button", { type: "button", class: "set", title: "Remove this filter", click: () => navigate({ reason: null }) });
  return {
    element,
    show(params) {
      element.hidden = !params.has("reason");
      element.textContent = `× ${run.reasons[Number(params.get("reason"))]?.[0] ?? "Unknown error"}`;
    },
  };
}

/** @returns {Control} */
function clearButton() {
  const names = ["q", "status", "reason", ...FACETS.map((facet) => facet.name)];
  const element = el("button", { type: "button", class: "quiet", click: clear }, "Clear filters");
  function clear() {
    navigate(Object.fromEntries(names.map((name) => [name, null])));
    byId("search").focus();
  }
  return { element, show: (params) => (element.hidden = !names.some((name) => params.has(name))) };
}
