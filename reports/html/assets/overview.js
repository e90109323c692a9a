/** @import { Remarks, Run } from "./model" */
import { differencesSection, predicatesSection } from "./consistency.js";
import { page } from "./data.js";
import { command, distinct, facts, fold, grouped, html, section } from "./dom.js";
import { matrixSection } from "./matrix.js";
import { symbols } from "./tile.js";

export const pageTitle = `ulpscope ${page.comparison ? "comparison" : "report"}`;

/** @param {Remarks} remarks */
function remarkList({ items }) {
  const shown = (/** @type {string} */ verbatim) =>
    verbatim.startsWith("ulpscope ") ? command(verbatim) : html("pre", {}, verbatim);
  return html(
    "ul",
    { class: "items" },
    items.map(([text, verbatim]) => html("li", {}, text, verbatim && shown(verbatim))),
  );
}

function verdictCard() {
  const { text, tone } = page.verdict;
  const few = page.alarms.flatMap(({ items }) => items).length <= 3;
  const alarms = page.alarms.map((one) => fold(`${one.heading} (${one.items.length})`, few, remarkList(one)));
  const symbol = symbols[tone] && html("span", {}, `${symbols[tone]} `);
  return html("div", { class: "card verdict", "data-tone": tone }, html("p", {}, symbol, text), alarms);
}

/** What the results of each backend and mode have in common. @param {number} run */
function toolchains(run) {
  const groups = grouped(
    page.results.filter((result) => result.run === run),
    ({ backend, mode }) => `${backend} ${mode}`,
  );
  return [...groups].map(([title, results]) => {
    const pairs = distinct(results.map(({ environment }) => environment)).flatMap((index) => page.facts[index]);
    const merged = [...grouped(pairs, ([name]) => name)].map(([name, all]) => {
      const values = distinct(all.map(([, value]) => value));
      return /** @type {[string, string]} */ ([
        name,
        values.length > 3 ? "varies: see each result" : values.join("\n"),
      ]);
    });
    return html("div", { class: "card" }, html("h3", {}, title), facts(merged));
  });
}

/** @param {Run} run @param {number} index */
function environmentSection(run, index) {
  return section(
    page.comparison ? `Environment of ${run.name}` : "Environment",
    facts(run.facts),
    run.command && command(run.command),
    html("div", { class: "toolchains" }, toolchains(index)),
  );
}

export function overview() {
  return html(
    "main",
    { id: "overview" },
    html("h1", {}, pageTitle),
    verdictCard(),
    matrixSection(),
    page.remarks.map((remarks) =>
      section(
        remarks.heading,
        fold(`Results (${remarks.items.length})`, remarks.items.length <= 12, remarkList(remarks)),
      ),
    ),
    predicatesSection(),
    differencesSection(page.differences),
    page.runs.map(environmentSection),
  );
}
