// The data of a page, as reports/html/data.cpp writes it. Figures and verdicts arrive as finished text.
// A report can hold thousands of results, so what repeats is an index into a table of the page.

export type Facts = [name: string, value: string][];
export type Stretch = [from: number, to: number, bins: number];

/** Values are in hex, then in decimal. The command is texts[head] + middle + texts[tail]. */
export type Case = [
  args: string,
  args: string,
  got: string,
  got: string,
  rounded: string,
  rounded: string,
  ulp: string,
  steps: string,
  head: number,
  middle: string,
  tail: number,
];

/** The strings are packed series. A heat map has the size of the error in `high`, and no `low`. */
export interface Plot {
  axes: number[];
  low: string;
  high: string;
  faults: string;
}

export interface Finding {
  outcome: string;
  change?: string;
  limit: string;
  /** An index into texts. */
  source: number;
  reasons: string[];
  used?: number;
  /** An index into texts, of a packed series. */
  line?: number;
}

export interface Rule {
  rule: string;
  violations: number;
  classes: Record<string, number>;
}

export interface Result {
  function: string;
  type: string;
  backend: string;
  mode: string;
  rounding: string;
  subject: string;
  route: string;
  run: number;
  row: number;
  column: number;
  /** Indices into facts. */
  setup: number;
  environment: number;
  /** "exhaustive", "sampled", "searched" or "partial"; or, for want of a measurement, "unsupported" or "error". */
  coverage: string;
  /** The largest error, or why there is none. */
  headline: string;
  /** An index into texts. */
  note?: number;
  /** The marks that a comparison gave. */
  marks?: string[];
  regressions?: string[];
  finding?: Finding;
  figures?: { ulp: number; steps: string; inputs: number; misrounded: number; seconds: number };
  faults?: string;
  cases?: [title: string, cases: Case[]][];
  histogram?: number[];
  plot?: Plot;
  growth?: [inputs: number, ulp: number][];
  rules?: Rule[];
}

export interface Difference {
  run: number;
  function: string;
  type: string;
  rounding: string;
  first: string;
  second: string;
  count: number;
  inputs: number;
  examples: [args: string, first: string, second: string][];
}

export interface Run {
  name: string;
  command: string;
  facts: Facts;
}

export interface Remarks {
  heading: string;
  items: [text: string, verbatim: string][];
}

export interface Page {
  comparison: boolean;
  verdict: { text: string; tone: string };
  alarms: Remarks[];
  remarks: Remarks[];
  runs: Run[];
  rows: [name: string, variant: string][];
  columns: [title: string, subtitle: string][];
  results: Result[];
  differences: Difference[];
  kinds: string[];
  steps: string[];
  levels: number[];
  texts: string[];
  facts: Facts[];
  axes: Stretch[][];
}
