/** @import { Result } from "./model" */
import { page, variantOf } from "./data.js";
import { button, distinct, grouped, html, section, table } from "./dom.js";
import { tile, tileLegend, traitsOf } from "./tile.js";

/** @type {Record<string, (result: Result) => string[]>} */
const facets = {
  Type: ({ type }) => [type],
  Backend: ({ backend }) => [backend],
  Mode: ({ mode }) => [mode],
  Rounding: ({ rounding }) => [rounding],
  Show: traitsOf,
};

/** Controls that narrow the results. @param {() => void} changed */
function filters(changed) {
  const search = html("input", { type: "search", placeholder: "exp, __sinf, …", spellcheck: "false" });
  const menus = Object.entries(facets).flatMap(([name, valuesOf]) => {
    const values = distinct(page.results.flatMap(valuesOf));
    const options = values.map((value) => html("option", { value }, value));
    const select = html("select", { "aria-label": name }, html("option", { value: "" }, "all"), options);
    return values.length > 1 ? [{ name, valuesOf, select }] : [];
  });
  const labels = menus.map(({ name, select }) => html("label", {}, name, select));
  const element = html("div", { class: "filters", role: "search" }, html("label", {}, "Function", search), labels);
  element.addEventListener("input", changed);

  function selected() {
    const words = search.value
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    return page.results.filter((result) => {
      const names = `${result.function} ${result.subject}`.toLowerCase();
      const named = words.length === 0 || words.some((word) => names.includes(word));
      return named && menus.every(({ select, valuesOf }) => !select.value || valuesOf(result).includes(select.value));
    });
  }
  return { element, selected };
}

/** @param {Result} result */
function isAlarming(result) {
  return traitsOf(result).some((word) => ["failed", "undecidable", "regression", "error"].includes(word));
}

/** @param {Result[]} results @param {number} column */
function largestError(results, column) {
  return Math.max(
    -1,
    ...results.map((result) => (result.column === column && result.figures ? result.figures.ulp : -1)),
  );
}

/** @param {number} row @param {Result[]} results @param {number[]} columns @param {Set<number>} varied rows with several subjects in a cell */
function matrixRow(row, results, columns, varied) {
  const [name, variant] = page.rows[row];
  const cells = grouped(results, ({ column }) => column);
  const named = (/** @type {Result} */ result) => varied.has(row) || result.route !== "native";
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, html("code", {}, name), variant && html("small", {}, variant)),
    columns.map((column) =>
      html(
        "td",
        {},
        cells.get(column)?.map((result) => tile(result, named(result))),
      ),
    ),
  );
}

/** Functions by type, backend and mode; or, in a comparison, by report. */
export function matrixSection() {
  const byName = -1;
  const sharing = [...grouped(page.results, ({ row, column }) => `${row} ${column}`).values()];
  const varied = new Set(sharing.flatMap((cell) => (cell.length > 1 ? [cell[0].row] : [])));
  const status = html("p", { class: "quiet", role: "status" });
  const body = html("div");
  const controls = filters(update);
  /** @type {{column?: number, sign: number}} */
  let order = { sign: 1 };

  /** @param {[number, Result[]]} a @param {[number, Result[]]} b */
  function compareRows([rowA, a], [rowB, b]) {
    if (order.column === undefined) return Number(b.some(isAlarming)) - Number(a.some(isAlarming)) || rowA - rowB;
    if (order.column === byName)
      return order.sign * a[0].function.localeCompare(b[0].function, "en", { numeric: true });
    const [errorA, errorB] = [largestError(a, order.column), largestError(b, order.column)];
    return Number(errorA < 0) - Number(errorB < 0) || order.sign * (errorA - errorB);
  }

  /** @param {number} column @param {string} title @param {string} subtitle */
  function heading(column, title, subtitle) {
    const sorted = order.column === column && (order.sign > 0 ? "ascending" : "descending");
    const sort = button(title, () => {
      order = { column, sign: sorted ? -order.sign : column === byName ? 1 : -1 };
      update();
      /** @type {HTMLElement | null} */ (body.querySelector("[aria-sort] button"))?.focus();
    });
    sort.append(html("small", {}, subtitle));
    return html("th", { scope: "col", "aria-sort": sorted }, sort);
  }

  function update() {
    const results = controls.selected();
    const columns = distinct(results.map(({ column }) => column)).sort((a, b) => a - b);
    const rows = [...grouped(results, ({ row }) => row)].sort(compareRows);
    const head = html(
      "tr",
      {},
      heading(byName, "Function", ""),
      columns.map((column) => heading(column, ...page.columns[column])),
    );
    const scrolled = body.firstElementChild?.scrollLeft;
    const grid = table(
      "matrix",
      [head],
      rows.map(([row, members]) => matrixRow(row, members, columns, varied)),
    );
    body.replaceChildren(grid);
    if (scrolled) grid.scrollLeft = scrolled;
    status.textContent = `Showing ${results.length.toLocaleString("en")} of ${page.results.length.toLocaleString("en")}. Pick a cell for its plots and worst cases, or a heading to sort.`;
  }
  update();
  return section("Largest error in ulp", controls.element, tileLegend(page.results), status, body);
}

/** The results of one function, each under its name. @param {Result[]} family */
export function familyTiles(family) {
  const tiles = family.map((result) => html("div", {}, html("small", {}, variantOf(result)), tile(result, false)));
  return html("div", { class: "family" }, tiles);
}
