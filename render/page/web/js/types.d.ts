// The data that package page writes, and the shapes that the modules share.

type Status = "incomplete" | "passed" | "failed" | "skipped" | "flaky" | "quarantined";

/** From index.go. */
interface RunPart {
  tests: number;
  attempts: number;
  testParts: number;
  start: number;
  lanes: [machine: string, worker: string][] | null;
  shards: string[] | null;
  reasons: [headline: string, category: string][] | null;
  details: Record<"troubled" | "other", number[]>;
}

/** From index.go. */
interface TestsPart {
  places: [variant: string, suite: string, file: string, className: string, group: string][];
  names: string[];
  keys: string;
  tests: number[];
  attempts: number[];
  headlines: string[] | null;
  tagged: number[] | null;
  tags: string[][] | null;
}

/** Where tests live. `group` is the narrowest container: the file, else the class, else the suite. */
interface Place {
  variant: string;
  suite: string;
  file: string;
  className: string;
  group: string;
}

interface Attempt {
  status: Status;
  /** Milliseconds from the start of the run. */
  start: number;
  duration: number;
  machine: string;
  worker: string;
  shard: string;
  estimated: boolean;
  untimed: boolean;
  timedOut: boolean;
}

interface Property {
  name: string;
  value: string;
}

/** From details.go. */
interface TestDetail {
  test: number;
  attempts?: AttemptDetail[];
  rerun?: string;
  description?: string;
  annotations?: Property[];
  parameters?: Property[];
  links?: Property[];
  past?: { standing?: string; why?: string; recent?: Status[]; quarantine?: string; new_signature?: boolean };
}

interface AttemptDetail {
  source?: string;
  type?: string;
  message?: string;
  trace?: string;
  snippet?: string;
  location?: string;
  reason?: string;
  stdout?: string;
  stderr?: string;
  steps?: Step[];
  attachments?: Attachment[];
}

interface Step {
  depth: number;
  title: string;
  duration: number;
  failed?: boolean;
  error?: string;
}

/** From attachments.go. */
interface Attachment {
  name: string;
  kind: "image" | "video" | "trace" | "text" | "other";
  type: string;
  size: number;
  path?: string;
  part?: string;
  text?: string;
}

/** Tests that the list shows under one heading. */
interface Group {
  name: string;
  tests: number[];
  troubled: number;
  duration: number;
  open: boolean;
}

/** A row of the test list: a test, by its number, or a heading. */
type Row = number | Group;

/** From chart/columns.go. */
interface ColumnsUpgrade {
  options: import("echarts/core").EChartsCoreOption;
  unit: "seconds" | "percent" | "count";
  marks: string[];
}

/** From chart/timeline.go. Times are in seconds and positions in pixels. */
interface TimelineUpgrade {
  options: import("echarts/core").EChartsCoreOption;
  span: number;
  layout: { bands: Band[]; rowHeight: number; height: number };
}

interface Band {
  name: string;
  note: string;
  slow: boolean;
  start: number;
  end: number;
  lanes: number[];
  top: number;
  rows: number;
}

/** One attempt on the timeline, or several that are too short to draw apart. Times are in milliseconds. */
interface Bin {
  start: number;
  end: number;
  top: number;
  mark: string;
  /** The first attempt, by its number in the run. */
  attempt: number;
  count: number;
}

interface Window {
  /** Absent from a build without make. */
  echarts?: Pick<typeof import("echarts/core"), "init">;
}

interface HTMLScriptElement {
  /** A part's file leaves its data here. */
  reportPart?: unknown;
}
