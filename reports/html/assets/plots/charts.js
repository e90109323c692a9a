/** @import { Result } from "../model" */
import { page } from "../data.js";
import { headings, html, table } from "../dom.js";
import { short } from "./axis.js";
import { beside, box, Canvas, path } from "./canvas.js";

/** Bars on a log scale, since the rare errors are the interesting ones. @param {number[]} counts */
export function histogram(counts) {
  const total = counts.reduce((a, b) => a + b, 0);
  const longest = Math.log1p(Math.max(...counts));
  const rows = counts.map((count, bin) => {
    const bar = html("div", { class: "bar", style: `width:${(100 * Math.log1p(count)) / longest}%` });
    const share = count < total && count > 0.9999 * total ? "> 99.99" : short((100 * count) / total);
    const cells = [count.toLocaleString("en"), `${share}%`, bar].map((content) => html("td", {}, content));
    return html("tr", {}, html("th", { scope: "row" }, page.steps[bin]), cells);
  });
  return table(
    "histogram",
    [headings(["Steps", "Inputs", "Share", "Log scale"])],
    rows.filter((_, bin) => counts[bin] > 0),
  );
}

/** How a search's maximum rose, against the logarithm of the inputs tried. @param {NonNullable<Result["growth"]>} growth @param {number} tried */
export function growthChart(growth, tried) {
  const [left, top, height] = [64, 12, 160];
  const errors = growth.map(([, ulp]) => ulp);
  const [low, high] = [Math.min(...errors), Math.max(...errors)];
  const power = (/** @type {number} */ inputs) => Math.log10(Math.max(inputs, 1));
  const first = Math.floor(power(growth[0][0]));
  const decades = Math.max(Math.ceil(power(Math.max(tried, ...growth.map(([inputs]) => inputs)))) - first, 1);
  const canvas = new Canvas("Largest error against inputs tried", "", (width) => {
    const pixels = width - left - 8;
    const x = (/** @type {number} */ inputs) => left + ((power(inputs) - first) / decades) * pixels;
    const y = (/** @type {number} */ ulp) =>
      top + height * (0.9 - 0.8 * (high > low ? (ulp - low) / (high - low) : 0.5));
    const stride = Math.ceil((decades * 56) / pixels);
    const ticks = Array.from({ length: Math.floor(decades / stride) + 1 }, (_, tick) => 10 ** (first + tick * stride));
    const rises = growth.map(([inputs, ulp]) => `H${x(inputs)}V${y(ulp)}`).join("");
    canvas.show(top + height + 38, [
      path("field", box(left, top, pixels, height)),
      path("grid", ticks.map((inputs) => `M${x(inputs)} ${top}v${height}`).join("")),
      path("outline series0", `M${x(growth[0][0])} ${y(errors[0])}${rises}H${x(tried)}`),
      path("band series0", growth.map(([inputs, ulp]) => box(x(inputs) - 2, y(ulp) - 2, 4, 4)).join("")),
      ...[low, high].map((ulp) => beside(short(ulp), left, y(ulp))),
      ...ticks.map((inputs) => canvas.under(short(inputs), x(inputs), top + height)),
      canvas.under("largest error in ulp, by inputs tried", left + pixels / 2, top + height + 16),
    ]);
  });
  return canvas.element;
}
