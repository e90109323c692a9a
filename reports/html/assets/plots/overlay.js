/** @import { Plot, Result } from "../model" */
import { page, variantOf } from "../data.js";
import { fold, html, section } from "../dom.js";
import { Axis } from "./axis.js";
import { ErrorPlot } from "./errors.js";
import { heatLegend, heatMap } from "./heat.js";

const seriesColours = 7;

/** The plot of a result, with a switch for each other result of its function. @param {Result} result @param {Plot} plot @param {Result[]} family */
export function plotSection(result, plot, family) {
  const others = family.filter((other) => other !== result && other.plot?.axes.length === plot.axes.length);
  const isNear = (/** @type {Result} */ other) => other.row === result.row && other.type === result.type;
  const near = others.filter(isNear);
  const far = others.filter((other) => !isNear(other));
  // Unless the page is there to compare them, far larger errors start hidden: they would flatten this result's.
  const comparable = (/** @type {Result} */ other) =>
    page.comparison || (other.figures?.ulp ?? 0) <= Math.max(8, 4 * (result.figures?.ulp ?? 0));
  const shown = near.filter(comparable).slice(0, page.comparison ? seriesColours - 1 : 3);
  const errors = plot.axes.length === 1 ? new ErrorPlot(result, new Axis(page.axes[plot.axes[0]])) : undefined;
  const maps = html("div", { class: "maps" });

  const series = [result, ...near, ...far].map((member, index) => {
    const colour = `series${index && 1 + ((index - 1) % (seriesColours - 1))}`;
    const checked = index === 0 || shown.includes(member);
    const toggle = html("input", { type: "checkbox", checked, disabled: index === 0 });
    toggle.addEventListener("change", update);
    const label = html("label", {}, toggle, errors && html("i", { class: `swatch ${colour}` }), variantOf(member));
    return { result: member, colour, toggle, label };
  });

  function update() {
    const chosen = series.filter(({ toggle }) => toggle.checked);
    if (errors) errors.show(chosen);
    else maps.replaceChildren(...chosen.map((one) => heatMap(one.result, one.result.plot ?? plot)));
  }
  update();

  const labels = series.map(({ label }) => label);
  const lines = [
    html("span", {}, html("i", { class: "swatch half" }), "±0.5 ulp"),
    result.finding?.line !== undefined && html("span", {}, html("i", { class: "swatch limit" }), "limit"),
  ];
  return section(
    errors ? "Signed error by input" : "Largest error by input",
    html("p", { class: "legend" }, others.length > 0 && labels.slice(0, 1 + near.length), errors && lines),
    far.length > 0 && fold("More to overlay", false, html("p", { class: "legend" }, labels.slice(1 + near.length))),
    errors ? errors.element : [heatLegend(), maps],
  );
}
