/** @import { Difference, Result } from "./model" */
import { linkTo, page, variantOf } from "./data.js";
import { distinct, fold, grouped, headings, html, row, section, table } from "./dom.js";

/** @param {Result} result @param {string} name @param {string} inputClass */
function ruleCell(result, name, inputClass) {
  const violations = result.rules?.find(({ rule }) => rule === name)?.classes[inputClass];
  if (violations === undefined) return html("td", { title: "not tried" }, "–");
  if (violations === 0) return html("td", { "data-tone": "passed" }, "✓");
  return html(
    "td",
    { "data-tone": "failed" },
    html("a", { href: linkTo(result) }, `✗ ${violations.toLocaleString("en")}`),
  );
}

/** Rule by class of input by backend and mode. @param {Result[]} results */
export function ruleMatrix(results) {
  const rules = results.flatMap((result) => result.rules ?? []);
  const classes = distinct(rules.flatMap((rule) => Object.keys(rule.classes)));
  const titles = results.map((result) => html("th", { scope: "colgroup", colspan: classes.length }, variantOf(result)));
  const subtitles = results.flatMap(() => classes.map((name) => html("th", { scope: "col" }, name)));
  const rows = distinct(rules.map(({ rule }) => rule)).map((name) => {
    const cells = results.flatMap((result) => classes.map((inputClass) => ruleCell(result, name, inputClass)));
    return html("tr", {}, html("th", { scope: "row" }, name), cells);
  });
  const head = [html("tr", {}, html("th", { rowspan: 2 }, "Rule"), titles), html("tr", {}, subtitles)];
  return table("rules", head, rows);
}

export function predicatesSection() {
  const byType = grouped(
    page.results.filter(({ rules }) => rules),
    ({ type }) => type,
  );
  const folds = [...byType].map(([type, results], index) => {
    const broken = results.some(({ rules }) => rules?.some(({ violations }) => violations));
    const details = fold(`${type}: ${broken ? "✗ some rules are violated" : "✓ every rule holds"}`, index === 0);
    details.append(ruleMatrix(results));
    return details;
  });
  const lead = html("p", { class: "quiet" }, "Violations of each rule, by class of input.");
  return folds.length > 0 && section("Predicate consistency", lead, folds);
}

/** @param {Difference} difference */
function differenceRow({ run, function: name, type, rounding, first, second, count, inputs, examples }) {
  const tally = `${count ? count.toLocaleString("en") : "none"} of ${inputs.toLocaleString("en")}`;
  const lines = examples.map((values) => row(values.map((value) => html("code", {}, value))));
  return row([
    [
      html("code", {}, `${name} ${type}${rounding === "nearest" ? "" : ` ${rounding}`}`),
      html("small", {}, page.runs[run].name),
    ],
    first,
    second,
    lines.length ? fold(tally, false, table("", [headings(["Input", "First", "Second"])], lines)) : tally,
  ]);
}

/** A long list is built only when it is opened. @param {Difference[]} differences */
export function differencesSection(differences) {
  const differing = differences.filter(({ count }) => count).length;
  const details = fold(
    `Pairs that differ on some input: ${differing} of ${differences.length}`,
    differences.length <= 12,
  );
  const fill = () =>
    details.append(
      table("", [headings(["Function", "First", "Second", "Inputs that differ"])], differences.map(differenceRow)),
    );
  details.addEventListener("toggle", fill, { once: true });
  return differences.length > 0 && section("Different bits", details);
}
