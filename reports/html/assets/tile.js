/** @import { Result } from "./model" */
import { headlineOf, linkTo, variantOf } from "./data.js";
import { html } from "./dom.js";

/** @type {Record<string, string | undefined>} */
export const symbols = {
  passed: "✓",
  failed: "✗",
  waived: "~",
  undecidable: "?",
  best: "★",
  better: "▼",
  worse: "▲",
  regression: "▲",
  "unlike inputs": "≠",
};

/** @param {string} word */
export function badge(word) {
  return html("span", { class: "badge", "data-word": word }, `${symbols[word] ?? ""} ${word}`.trim());
}

/** The words by which a result can be filtered. @param {Result} result */
export function traitsOf({ finding, marks, faults, coverage }) {
  return [finding?.outcome, finding?.change, ...(marks ?? []), faults && "special faults", coverage].flatMap(
    (word) => word || [],
  );
}

/** The gate's outcome; or, where no limit applies, the size of the error. @param {Result} result */
function toneOf({ finding, figures, coverage, faults }) {
  if (finding && symbols[finding.outcome]) return finding.outcome;
  if (!figures) return coverage === "error" ? "undecidable" : "none";
  if (faults) return "size3";
  return `size${figures.misrounded ? 1 + [1, 4].filter((bound) => figures.ulp > bound).length : 0}`;
}

/** A result at a glance, linked to its details. @param {Result} result @param {boolean} named */
export function tile(result, named) {
  const { finding, figures, coverage } = result;
  const judged = finding && symbols[finding.outcome] && finding;
  const words = [finding?.change !== "same" && finding?.change, ...(result.marks ?? [])].flatMap((word) => word || []);
  return html(
    "a",
    {
      class: "tile",
      href: linkTo(result),
      title: `${result.function}: ${variantOf(result)}, ${coverage}`,
      "data-tone": toneOf(result),
      "data-coverage": coverage,
    },
    named && html("code", {}, result.subject),
    ["widened", "formula", "emulated"].includes(result.route) && html("small", { class: "quiet" }, result.route),
    html("b", {}, figures ? headlineOf(result) : coverage),
    !figures && html("small", { class: "reason" }, result.headline),
    judged && html("small", {}, `${symbols[judged.outcome]} ${judged.outcome}${judged.limit && `: ${judged.limit}`}`),
    finding?.outcome === "ungated" && html("small", {}, "ungated"),
    result.faults?.split(", ").map((count) => html("small", { class: "fault" }, count)),
    words.length > 0 && html("span", {}, words.map(badge)),
  );
}

/** @param {Result[]} results */
export function tileLegend(results) {
  const tones = new Set(results.map(toneOf));
  const meanings = [
    ...["passed", "failed", "waived", "undecidable"].map((word) => [word, `${symbols[word]} ${word}`]),
    ["size0", "correctly rounded"],
    ["size1", "up to 1 ulp"],
    ["size2", "up to 4 ulp"],
    ["size3", "more, or special faults"],
  ];
  const keys = meanings
    .filter(([tone]) => tones.has(tone))
    .map(([tone, text]) => html("span", { class: "tile", "data-tone": tone }, text));
  return html(
    "p",
    { class: "legend" },
    html("span", { class: "tile", "data-coverage": "exhaustive" }, "every input"),
    html("span", { class: "tile", "data-coverage": "sampled" }, "≥ sampled: a lower bound"),
    keys,
  );
}
