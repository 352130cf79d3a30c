import { loadPart } from "./parts.js";
import { STATUSES, isTroubled } from "./status.js";

const KEY_LENGTH = 16;
const FLAGS = { status: 7, estimated: 8, untimed: 16, timedOut: 32 };

/** Every test and attempt, in columns. Tests and attempts are known by their numbers. index.go writes them. */
export class Run {
  /** @param {RunPart} part */
  constructor(part) {
    this.size = part.tests;
    this.startTime = part.start;
    this.lanes = part.lanes ?? [];
    this.shards = part.shards ?? [];
    this.reasons = [["", ""], ...(part.reasons ?? [])];
    this.detailParts = part.details;
    /** @type {Place[]} */
    this.places = [];
    /** @type {string[]} */
    this.names = [];
    /** @type {string[]} The first line of each test's error. */
    this.headlines = [];
    /** @type {Map<number, string[]>} */
    this.tags = new Map();
    this.keys = "";
    this.tests = {
      place: new Int32Array(part.tests),
      outcome: new Uint8Array(part.tests),
      line: new Int32Array(part.tests),
      occurrence: new Int32Array(part.tests),
      reason: new Int32Array(part.tests),
      duration: new Float64Array(part.tests),
      /** A test's attempts run from its entry up to the next one. */
      firstAttempt: new Int32Array(part.tests + 1),
    };
    this.attempts = {
      test: new Int32Array(part.attempts),
      flags: new Uint8Array(part.attempts),
      start: new Float64Array(part.attempts),
      duration: new Float64Array(part.attempts),
      lane: new Int32Array(part.attempts),
      shard: new Int32Array(part.attempts),
    };
  }

  /** @param {TestsPart} part the next in order */
  append(part) {
    const { tests, attempts } = this;
    const first = this.names.length;
    let [at, headlineAt, attemptAt, attempt] = [0, 0, 0, tests.firstAttempt[first]];
    for (let test = first; test < first + part.names.length; test++) {
      this.names.push(part.names[test - first]);
      tests.place[test] = this.places.length + part.tests[at++];
      tests.outcome[test] = part.tests[at++];
      tests.line[test] = part.tests[at++];
      tests.occurrence[test] = part.tests[at++];
      tests.reason[test] = part.tests[at++];
      this.headlines.push(tests.reason[test] && part.headlines ? part.headlines[headlineAt++] : "");
      tests.firstAttempt[test + 1] = attempt + part.tests[at++];
      for (; attempt < tests.firstAttempt[test + 1]; attempt++) {
        attempts.test[attempt] = test;
        attempts.flags[attempt] = part.attempts[attemptAt++];
        attempts.start[attempt] = part.attempts[attemptAt++];
        attempts.duration[attempt] = part.attempts[attemptAt++];
        attempts.lane[attempt] = part.attempts[attemptAt++];
        attempts.shard[attempt] = part.attempts[attemptAt++];
        tests.duration[test] += attempts.duration[attempt];
      }
    }
    for (const [variant, suite, file, className, group] of part.places) this.places.push({ variant, suite, file, className, group });
    part.tagged?.forEach((test, i) => this.tags.set(first + test, part.tags?.[i] ?? []));
    this.keys += part.keys;
  }

  /** @param {number} test */
  place(test) {
    return this.places[this.tests.place[test]];
  }

  /** @param {number} test */
  name(test) {
    return this.names[test] || this.place(test).group;
  }

  /** @param {number} test */
  outcome(test) {
    return STATUSES[this.tests.outcome[test]];
  }

  /**
   * The test's name in a URL, which holds from one report to the next.
   * @param {number} test
   */
  id(test) {
    const occurrence = this.tests.occurrence[test];
    return this.keys.slice(test * KEY_LENGTH, (test + 1) * KEY_LENGTH) + (occurrence ? `-${occurrence}` : "");
  }

  /**
   * @param {string} id
   * @returns {number} -1 if the run has no such test
   */
  find(id) {
    const key = id.slice(0, KEY_LENGTH);
    if (key.length < KEY_LENGTH) return -1;
    for (let at = this.keys.indexOf(key); at >= 0; at = this.keys.indexOf(key, at + 1)) {
      if (at % KEY_LENGTH === 0 && this.id(at / KEY_LENGTH) === id) return at / KEY_LENGTH;
    }
    return -1;
  }

  /**
   * @param {number} attempt
   * @returns {number} 0 for a test's first attempt
   */
  retry(attempt) {
    return attempt - this.tests.firstAttempt[this.attempts.test[attempt]];
  }

  /** @param {number} attempt */
  attemptStatus(attempt) {
    return STATUSES[this.attempts.flags[attempt] & FLAGS.status];
  }

  /**
   * @param {number} attempt
   * @returns {Attempt}
   */
  attempt(attempt) {
    const { flags, start, duration, lane, shard } = this.attempts;
    const [machine, worker] = this.lanes[lane[attempt]] ?? ["", ""];
    return {
      status: this.attemptStatus(attempt),
      start: start[attempt],
      duration: duration[attempt],
      machine,
      worker,
      shard: this.shards[shard[attempt]],
      estimated: Boolean(flags[attempt] & FLAGS.estimated),
      untimed: Boolean(flags[attempt] & FLAGS.untimed),
      timedOut: Boolean(flags[attempt] & FLAGS.timedOut),
    };
  }

  /** @param {number} test */
  attemptsOf(test) {
    const first = this.tests.firstAttempt[test];
    return Array.from({ length: this.tests.firstAttempt[test + 1] - first }, (_, i) => this.attempt(first + i));
  }

  /**
   * @param {number} test
   * @returns {Promise<TestDetail>}
   */
  async detail(test) {
    const kind = isTroubled(this.outcome(test)) ? "troubled" : "other";
    const part = this.detailParts[kind].findLastIndex((first) => first <= test);
    const details = part < 0 ? [] : /** @type {TestDetail[]} */ (await loadPart(`${kind}-${part}`));
    return details.find((detail) => detail.test === test) ?? { test };
  }
}

/** @type {Promise<Run> | undefined} */
let loadingRun;

/** Loads the run once, however often it is called. */
export function loadRun() {
  return (loadingRun ??= readRun());
}

async function readRun() {
  const part = /** @type {RunPart} */ (await loadPart("run"));
  const run = new Run(part);
  for (let i = 0; i < part.testParts; i++) run.append(/** @type {TestsPart} */ (await loadPart(`tests-${i}`)));
  return run;
}
