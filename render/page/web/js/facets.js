/** @import { Run } from "./run.js" */

/**
 * A property by which the list can be filtered. Its name is its URL parameter.
 * @typedef {object} Facet
 * @property {string} name
 * @property {(run: Run) => string[]} values with repeats
 * @property {(run: Run, value: string) => (test: number) => boolean} filter
 */

/**
 * @param {string} name
 * @param {keyof Place} field
 * @returns {Facet}
 */
function placeFacet(name, field) {
  return {
    name,
    values: (run) => run.places.map((place) => place[field]),
    filter: (run, value) => (test) => run.place(test)[field] === value,
  };
}

/**
 * @param {string} name
 * @param {"shard" | "lane"} column
 * @param {(run: Run) => string[]} values by that column's numbers
 * @returns {Facet}
 */
function attemptFacet(name, column, values) {
  return {
    name,
    values,
    filter(run, value) {
      const [names, numbers, first] = [values(run), run.attempts[column], run.tests.firstAttempt];
      return (test) => {
        for (let attempt = first[test]; attempt < first[test + 1]; attempt++) {
          if (names[numbers[attempt]] === value) return true;
        }
        return false;
      };
    },
  };
}

/** @type {Facet[]} */
export const FACETS = [
  placeFacet("variant", "variant"),
  attemptFacet("shard", "shard", (run) => run.shards),
  attemptFacet("machine", "lane", (run) => run.lanes.map(([machine]) => machine)),
  {
    name: "tag",
    values: (run) => [...run.tags.values()].flat(),
    filter: (run, value) => (test) => run.tags.get(test)?.includes(value) ?? false,
  },
  placeFacet("file", "group"),
  {
    name: "category",
    values: (run) => run.reasons.map(([, category]) => category).filter(Boolean),
    filter: (run, value) => (test) => run.reasons[run.tests.reason[test]][1] === value,
  },
];
