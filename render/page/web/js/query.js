/** @import { Run } from "./run.js" */
import { FACETS } from "./facets.js";
import { STATUSES, WORST_FIRST, isTroubled } from "./status.js";

/** Searches, filters, sorts and groups a run's tests. */
export class Finder {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.names = run.names.map((name) => name.toLowerCase());
    // Spelt as in a test's title, so that a title pasted from elsewhere finds its test.
    this.places = run.places.map((p) => `[${p.variant}] ${p.file} › ${p.suite} › ${p.className}`.toLowerCase());
    this.headlines = run.headlines.map((headline) => headline.toLowerCase());
    /** @type {Map<string, Int32Array>} */
    this.orders = new Map();
  }

  /**
   * @param {URLSearchParams} params
   * @returns {{tests: number[], counts: number[]}} counts are by status, before the status filter
   */
  find(params) {
    const filters = this.filters(params);
    const wanted = params.get("status")?.split(",");
    const shown = STATUSES.map((status) => !wanted || wanted.includes(status));
    const [order, outcomes] = [this.order(params.get("sort") ?? "status"), this.run.tests.outcome];
    const counts = STATUSES.map(() => 0);
    const tests = [];
    nextTest: for (let i = 0; i < order.length; i++) {
      const test = order[i];
      for (let f = 0; f < filters.length; f++) if (!filters[f](test)) continue nextTest;
      counts[outcomes[test]]++;
      if (shown[outcomes[test]]) tests.push(test);
    }
    return { tests, counts };
  }

  /** @param {URLSearchParams} params */
  filters(params) {
    /** @type {((test: number) => boolean)[]} */
    const filters = [];
    for (const facet of FACETS) {
      const value = params.get(facet.name);
      if (value !== null) filters.push(facet.filter(this.run, value));
    }
    const reason = Number(params.get("reason"));
    if (reason) filters.push((test) => this.run.tests.reason[test] === reason);
    for (const [word, phrase] of (params.get("q") ?? "").toLowerCase().matchAll(/"([^"]+)"|[^\s"]+/g)) {
      filters.push(this.containing(phrase ?? word));
    }
    return filters;
  }

  /** @param {string} term in lower case */
  containing(term) {
    const { names, headlines, run } = this;
    const { place } = run.tests;
    const inPlace = this.places.map((text) => text.includes(term));
    const tag = term.startsWith("@") ? term.slice(1) : null;
    return (/** @type {number} */ test) =>
      inPlace[place[test]] ||
      headlines[test].includes(term) ||
      names[test].includes(term) ||
      (tag !== null && (run.tags.get(test)?.some((other) => other.toLowerCase().startsWith(tag)) ?? false));
  }

  /** @param {string} sort */
  order(sort) {
    let order = this.orders.get(sort);
    if (!order) this.orders.set(sort, (order = this.sorted(sort)));
    return order;
  }

  /** @param {string} sort */
  sorted(sort) {
    const { names, run } = this;
    const { duration, firstAttempt, outcome } = run.tests;
    const order = new Int32Array(run.size).map((_, test) => test);
    switch (sort) {
      case "file":
        return order;
      case "slowest":
        return order.sort((a, b) => duration[b] - duration[a]);
      case "name":
        return order.sort((a, b) => (names[a] < names[b] ? -1 : Number(names[a] > names[b])));
      case "start":
        return order.sort((a, b) => run.attempts.start[firstAttempt[a]] - run.attempts.start[firstAttempt[b]]);
    }
    let next = 0;
    for (const status of WORST_FIRST) {
      const code = STATUSES.indexOf(status);
      for (let test = 0; test < run.size; test++) if (outcome[test] === code) order[next++] = test;
    }
    return order;
  }
}

const MOST_ROWS_UNFOLDED = 200;

/**
 * Groups tests in the order that each group first appears. In a long list the groups start folded.
 * @param {Run} run
 * @param {number[]} tests
 * @param {string} by file, suite or error
 * @returns {Group[]}
 */
export function groupTests(run, tests, by) {
  /** @param {number} test */
  function nameOf(test) {
    const place = run.place(test);
    if (by === "error") return run.headlines[test] || "No error";
    if (by !== "suite") return place.group || "No file";
    const titles = run.names[test].lastIndexOf(" › "); // Playwright's suites are part of the name
    const suite = place.suite || place.className || "No suite";
    return titles > 0 ? `${suite} › ${run.names[test].slice(0, titles)}` : suite;
  }
  /** @type {Map<string | number, Group>} */
  const groups = new Map();
  for (const test of tests) {
    const key = by === "error" ? run.tests.reason[test] : nameOf(test);
    let group = groups.get(key);
    if (!group) groups.set(key, (group = { name: nameOf(test), tests: [], troubled: 0, duration: 0, open: tests.length <= MOST_ROWS_UNFOLDED }));
    group.tests.push(test);
    group.duration += run.tests.duration[test];
    if (isTroubled(run.outcome(test))) group.troubled++;
  }
  return [...groups.values()];
}
