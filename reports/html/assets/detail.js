/** @import { Case, Result } from "./model" */
import { differencesSection, ruleMatrix } from "./consistency.js";
import { headlineOf, page, variantOf } from "./data.js";
import { bullets, command, facts, html, section } from "./dom.js";
import { familyTiles } from "./matrix.js";
import { short } from "./plots/axis.js";
import { growthChart, histogram } from "./plots/charts.js";
import { plotSection } from "./plots/overlay.js";
import { badge } from "./tile.js";

/** @param {string} name @param {string} hex @param {string} decimal */
function caseField(name, hex, decimal) {
  const second = decimal !== hex && html("code", { class: "quiet" }, decimal);
  return html("div", {}, html("small", {}, name), html("code", {}, hex), second);
}

/** @param {Case} one */
function caseCard([args, argsDecimal, got, gotDecimal, rounded, roundedDecimal, ulp, steps, head, middle, tail]) {
  return html(
    "div",
    { class: "case" },
    caseField("Input", args, argsDecimal),
    got && caseField("Result", got, gotDecimal),
    rounded && caseField("Correctly rounded", rounded, roundedDecimal),
    (Number(ulp) !== 0 || steps !== "0") &&
      caseField("Error", `${ulp} ulp`, `${steps} ${steps === "1" ? "step" : "steps"}`),
    command(page.texts[head] + middle + page.texts[tail]),
  );
}

/** @param {Result} result */
function figuresOf(result) {
  const { figures, finding, faults, coverage, headline } = result;
  if (!figures) return facts([["Not measured", `${coverage}: ${headline}`]]);
  const used = finding?.used === undefined || finding.used > 1 ? "" : ` (${short(100 * finding.used, 3)}% used)`;
  return facts([
    result.rules ? ["Rules", headline] : ["Largest error", `${headlineOf(result)} ulp`],
    ["Most steps", result.rules ? "" : figures.steps],
    ["Special faults", faults ?? "none"],
    ["Misrounded", result.rules ? "" : figures.misrounded.toLocaleString("en")],
    [
      "Inputs",
      `${figures.inputs.toLocaleString("en")}, ${coverage}${coverage === "exhaustive" ? "" : ": maxima are lower bounds"}`,
    ],
    ["Limit", finding?.limit && finding.limit + used],
    ["Source of the limit", finding && page.texts[finding.source]],
    ["Note", page.texts[result.note ?? -1]],
    ["Time", `${short(figures.seconds, 2)} s`],
  ]);
}

/** Everything about one result. @param {Result} result */
export function detailView(result) {
  const { finding, figures, plot, growth } = result;
  const family = page.results.filter((other) => other.function === result.function);
  const words = [finding?.outcome, finding?.change, ...(result.marks ?? [])].flatMap((word) => word || []);
  return html(
    "main",
    { id: "detail" },
    html("p", {}, html("a", { href: "#" }, "← All results")),
    html(
      "h1",
      { tabindex: -1 },
      html("code", {}, result.function),
      " ",
      html("span", { class: "quiet" }, variantOf(result)),
    ),
    html(
      "div",
      { class: "card" },
      words.length > 0 && html("p", {}, words.map(badge)),
      figuresOf(result),
      bullets([...(finding?.reasons ?? []), ...(result.regressions ?? [])]),
    ),
    plot && plotSection(result, plot, family),
    result.rules && section("Violations by class of input", ruleMatrix([result])),
    result.histogram && section("Distance from the correctly rounded result", histogram(result.histogram)),
    growth && figures && section("Growth of the search", growthChart(growth, figures.inputs)),
    result.cases?.map(([title, cases]) => section(title, cases.map(caseCard))),
    family.length > 1 && section(`Every result of ${result.function}`, familyTiles(family)),
    differencesSection(
      page.differences.filter(
        (one) => one.function === result.function && one.type === result.type && one.run === result.run,
      ),
    ),
    section("Environment and inputs", facts([...page.facts[result.environment], ...page.facts[result.setup]])),
  );
}
