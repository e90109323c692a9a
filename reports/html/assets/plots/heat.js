/** @import { Plot, Result } from "../model" */
import { kindsIn, page, unpack, unpackErrors, variantOf } from "../data.js";
import { html, svg } from "../dom.js";
import { Axis, clamp, short } from "./axis.js";
import { beside, box, Canvas, path } from "./canvas.js";

const heatBounds = [0, 0.5, 1, 2, 4, 16, 1024, Infinity];
const margin = { left: 58, right: 8, top: 22, bottom: 38 };

export function heatLegend() {
  const keys = heatBounds.map((bound, shade) => {
    const label = bound === Infinity ? "more" : `${bound ? "≤ " : ""}${bound}`;
    return html("span", {}, html("i", { class: `swatch heat${shade}` }), label);
  });
  return html(
    "p",
    { class: "legend" },
    html("span", {}, "Largest error in ulp:"),
    keys,
    html("span", {}, "× special fault"),
  );
}

/** The largest error over two axes, the first across and the second up. @param {Result} result @param {Plot} plot */
export function heatMap(result, plot) {
  const [across, up] = plot.axes.map((axis) => new Axis(page.axes[axis]));
  const names = /^c\d/.test(result.type) ? ["Re x", "Im x"] : ["x", "y"];
  const errors = unpackErrors(plot.high);
  const faults = unpack(plot.faults);
  const marker = path("cursor", "");
  const cursor = { i: across.bins >> 1, j: up.bins >> 1 };
  let size = 0;

  /** @param {number} bin @returns {[number, number, number, number]} */
  function cellOf(bin) {
    const [width, height] = [size / across.bins, size / up.bins];
    return [
      margin.left + Math.floor(bin / up.bins) * width,
      margin.top + size - ((bin % up.bins) + 1) * height,
      width,
      height,
    ];
  }

  /** @param {number} bin */
  function cross(bin) {
    const [x, y, width, height] = cellOf(bin);
    const arm = Math.min(width, height) * 0.22;
    return `M${x + width / 2 - arm} ${y + height / 2 - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  }

  const canvas = new Canvas("Largest error by input", "Point, or use the arrow keys, to read a cell.", (width) => {
    size = Math.min(width - margin.left - margin.right, 480);
    const shades = errors.map((error) => heatBounds.findIndex((bound) => error <= bound));
    const cells = (/** @type {number} */ shade) => shades.map((own, bin) => (own === shade ? box(...cellOf(bin)) : ""));
    const crosses = faults.map((bits, bin) => (bits ? cross(bin) : "")).join("");
    const bottom = margin.top + size;
    canvas.show(bottom + margin.bottom, [
      path("field", box(margin.left, margin.top, size, size)),
      ...heatBounds.map((_, shade) => path(`heat heat${shade}`, cells(shade).join(""))),
      path("cross halo", crosses),
      path("cross", crosses),
      ...across
        .ticks(0, across.bins, size)
        .map(({ offset, label }) => canvas.under(label, margin.left + offset, bottom)),
      ...up.ticks(0, up.bins, size, () => 30).map(({ offset, label }) => beside(label, margin.left, bottom - offset)),
      canvas.under(names[0], margin.left + size / 2, bottom + 16),
      svg("text", { x: margin.left, y: 12 }, names[1]),
      marker,
    ]);
  });

  /** @param {number} i @param {number} j */
  function point(i, j) {
    cursor.i = clamp(Math.floor(i), 0, across.bins - 1);
    cursor.j = clamp(Math.floor(j), 0, up.bins - 1);
    const bin = cursor.i * up.bins + cursor.j;
    marker.setAttribute("d", box(...cellOf(bin)));
    const found = [...(errors[bin] >= 0 ? [`within ${short(errors[bin], 3)} ulp`] : []), ...kindsIn(faults[bin])];
    canvas.tell([
      `${names[0]} from ${across.describe(cursor.i)}`,
      `${names[1]} from ${up.describe(cursor.j)}`,
      found.join(", ") || "no input",
    ]);
  }

  for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
    canvas.onPointer(type, (x, y) =>
      point(((x - margin.left) / size) * across.bins, (1 - (y - margin.top) / size) * up.bins),
    );
  }
  canvas.onKeys({
    ArrowLeft: () => point(cursor.i - 1, cursor.j),
    ArrowRight: () => point(cursor.i + 1, cursor.j),
    ArrowUp: () => point(cursor.i, cursor.j + 1),
    ArrowDown: () => point(cursor.i, cursor.j - 1),
  });
  return html("div", {}, html("h3", {}, variantOf(result)), canvas.element);
}
