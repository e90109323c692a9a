/** @import { Result } from "../model" */
import { kindsIn, page, unpack, unpackErrors, variantOf } from "../data.js";
import { button, html, svg } from "../dom.js";
import { Axis, clamp, short } from "./axis.js";
import { beside, box, Canvas, path } from "./canvas.js";

/** @typedef {{from: number, to: number, low: number, high: number, faults: number}} Bin */
/** @typedef {{result: Result, colour: string}} Series */

const frame = { left: 48, right: 8, top: 22, height: 280, lane: 30 };
const linearUpTo = 8;
const pinnedOver = 1e6;

/** A result's bins, placed on an axis that need not be its own. @param {Result} result @param {Axis} axis */
function binsOn(result, axis) {
  if (!result.plot) return [];
  const own = new Axis(page.axes[result.plot.axes[0]]);
  const [low, high] = [result.plot.low, result.plot.high].map(unpackErrors);
  const shared = own.key === axis.key;
  const place = (/** @type {number} */ edge, upper = false) =>
    shared ? edge : Number(axis.placeOf(own.valueAt(edge, upper)).toFixed(6));
  return unpack(result.plot.faults)
    .map((faults, bin) => ({ from: place(bin), to: place(bin + 1, true), low: low[bin], high: high[bin], faults }))
    .filter(({ from, to }) => to > from);
}

/** Linear for small errors; otherwise logarithmic away from zero, so that ±0.5 stays in sight. @param {number} largest */
function errorScale(largest) {
  const linear = largest <= linearUpTo;
  const step = largest <= 3 ? 0.5 : 2;
  const top = linear ? Math.ceil(largest / step) * step : Math.min(10 ** Math.ceil(Math.log10(largest)), pinnedOver);
  const bend = (/** @type {number} */ error) => (linear ? error : Math.asinh(2 * error));
  const marks = linear
    ? Array.from({ length: top / step }, (_, mark) => (mark + 1) * step)
    : Array.from({ length: Math.round(Math.log10(top)) + 1 }, (_, mark) => 10 ** mark);
  /** @param {number} error */
  const y = (error) => frame.top + (frame.height / 2) * (1 - (0.94 * bend(clamp(error, -top, top))) / bend(top));
  return { linear, top, y, marks: [0, ...marks, ...marks.map((mark) => -mark)] };
}

/** Signed error against input: one result as a band, and others over it as outlines. */
export class ErrorPlot {
  /** @param {Result} result @param {Axis} axis */
  constructor(result, axis) {
    this.axis = axis;
    this.from = 0;
    this.to = axis.bins;
    this.cursor = axis.bins >> 1;
    /** @type {(Series & {bins: Bin[]})[]} */
    this.series = [];
    const line = unpackErrors(page.texts[result.finding?.line ?? -1] ?? "");
    this.limit = Array.from({ length: axis.bins }, (_, bin) => line[line.length > 1 ? bin : 0] ?? NaN);
    this.marker = path("cursor", "");
    const hint = "Point to read a bin and drag to zoom. From the keyboard: ← → to move, + and − to zoom, 0 to reset.";
    this.canvas = new Canvas("Signed error against input", hint, () => this.draw());
    const tools = [
      button("Zoom in", () => this.zoom(0.5)),
      button("Zoom out", () => this.zoom(2)),
      button("Reset", () => this.view(0, axis.bins)),
    ];
    this.element = html("div", { class: "errors" }, html("div", { class: "tools" }, tools), this.canvas.element);
    this.listen();
  }

  /** @param {Series[]} series */
  show(series) {
    this.series = series.map((one) => ({ ...one, bins: binsOn(one.result, this.axis) }));
    if (this.canvas.width) this.draw();
  }

  get pixels() {
    return this.canvas.width - frame.left - frame.right;
  }

  /** @param {number} place */
  x(place) {
    return frame.left + clamp((place - this.from) / (this.to - this.from), 0, 1) * this.pixels;
  }

  /** @param {number} x */
  binAt(x) {
    return clamp(
      Math.floor(this.from + ((x - frame.left) / this.pixels) * (this.to - this.from)),
      this.from,
      this.to - 1,
    );
  }

  /** @param {number} from @param {number} bins */
  view(from, bins) {
    const count = Math.min(Math.max(Math.round(bins), 4), this.axis.bins);
    this.from = clamp(Math.round(from), 0, this.axis.bins - count);
    this.to = this.from + count;
    this.cursor = clamp(this.cursor, this.from, this.to - 1);
    this.draw();
  }

  /** @param {number} factor */
  zoom(factor) {
    const bins = (this.to - this.from) * factor;
    this.view(this.cursor - bins / 2, bins);
  }

  /** @param {number} bin @param {number} anchor where a drag began */
  point(bin, anchor = bin) {
    const cursor = clamp(bin, 0, this.axis.bins - 1);
    if (cursor < this.from || cursor >= this.to) this.view(this.from + cursor - this.cursor, this.to - this.from);
    this.cursor = cursor;
    const [left, right] = [this.x(Math.min(cursor, anchor)), this.x(Math.max(cursor, anchor) + 1)];
    this.marker.setAttribute("d", box(left, frame.top, right - left, frame.height));
    const lines = this.series.map(({ result, bins }) => {
      const here = bins.filter(({ from, to }) => from < cursor + 1 && to > cursor);
      const errors = here.flatMap(({ low, high }) => (low <= high ? [low, high] : []));
      const range = errors.length
        ? [`within ${short(Math.min(...errors), 3)} and ${short(Math.max(...errors), 3)} ulp`]
        : [];
      const faults = kindsIn(here.reduce((bits, one) => bits | one.faults, 0));
      return `${variantOf(result)}: ${[...range, ...faults].join(", ") || "no input"}`;
    });
    const limit = this.limit[cursor] >= 0 ? `, limit ${short(this.limit[cursor], 3)} ulp` : "";
    this.canvas.tell([`x from ${this.axis.describe(cursor)}${limit}`, ...lines]);
  }

  listen() {
    /** @type {number | undefined} */
    let anchor;
    this.canvas.onPointer("pointerdown", (x) => this.point((anchor = this.binAt(x))));
    this.canvas.onPointer("pointermove", (x) => this.point(this.binAt(x), anchor));
    this.canvas.onPointer("pointerup", (x) => {
      const [start, end] = [anchor ?? this.binAt(x), this.binAt(x)];
      anchor = undefined;
      if (Math.abs(this.x(end) - this.x(start)) > 8) this.view(Math.min(start, end), Math.abs(end - start) + 1);
    });
    this.canvas.picture.addEventListener("pointercancel", () => (anchor = undefined));
    this.canvas.onKeys({
      ArrowLeft: () => this.point(this.cursor - 1),
      ArrowRight: () => this.point(this.cursor + 1),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.view(0, this.axis.bins),
    });
  }

  /** A line that steps from bin to bin and breaks where there is no value. @param {[number, number, number][]} levels */
  steps(levels) {
    let end = NaN;
    const pieces = levels.map(([from, to, y]) => {
      if (Number.isNaN(y)) return "";
      const start = from === end ? "V" : `M${this.x(from).toFixed(2)} `;
      end = to;
      return `${start}${y.toFixed(2)}H${this.x(to).toFixed(2)}`;
    });
    return pieces.join("");
  }

  /** @param {Bin[]} bins @param {(bin: Bin) => [number, number]} extent the top and the height of a bin's bar */
  bars(bins, extent) {
    const bars = bins.map((bin) => {
      const [y, height] = extent(bin);
      return box(this.x(bin.from), y, Math.max(this.x(bin.to) - this.x(bin.from), 1), height);
    });
    return bars.join("");
  }

  /** @param {{colour: string, bins: Bin[]}[]} series @param {ReturnType<typeof errorScale>} scale */
  drawErrors(series, { y, top }) {
    return series.flatMap(({ colour, bins }, index) => {
      const filled = bins.filter(({ low, high }) => low <= high);
      const outline = (/** @type {"low" | "high"} */ side) =>
        this.steps(filled.map((bin) => [bin.from, bin.to, y(bin[side])]));
      const band = this.bars(filled, ({ low, high }) => [y(high) - 0.75, y(low) - y(high) + 1.5]);
      const above = this.bars(
        filled.filter(({ high }) => high > top),
        () => [frame.top, 5],
      );
      const below = this.bars(
        filled.filter(({ low }) => low < -top),
        () => [frame.top + frame.height - 5, 5],
      );
      const shape = index ? path(`outline ${colour}`, outline("low") + outline("high")) : path(`band ${colour}`, band);
      return [shape, path("pinned", above + below)];
    });
  }

  /** A lane for each kind of special fault, shared among the series. @param {{colour: string, bins: Bin[]}[]} series @param {number} top */
  drawFaults(series, top) {
    const lanes = page.kinds.flatMap((name, kind) => {
      const marked = series.map(({ colour, bins }) => ({
        colour,
        bins: bins.filter(({ faults }) => faults & (1 << kind)),
      }));
      const present = marked.filter(({ bins }) => bins.length > 0);
      return present.length ? [{ name, present }] : [];
    });
    return lanes.map(({ name, present }, lane) => {
      const y = top + lane * frame.lane + 14;
      const height = 12 / present.length;
      const marks = present.map(({ colour, bins }, index) =>
        path(
          `band ${colour}`,
          this.bars(bins, () => [y + index * height, height]),
        ),
      );
      const label = svg("text", { x: frame.left, y: y - 4 }, name);
      return svg("g", { class: "lane" }, path("field", box(frame.left, y, this.pixels, 12)), marks, label);
    });
  }

  draw() {
    const inView = (/** @type {Bin} */ bin) => bin.to > this.from && bin.from < this.to;
    const series = this.series.map(({ colour, bins }) => ({ colour, bins: bins.filter(inView) }));
    const limit = this.limit.slice(this.from, this.to);
    const tightest = Math.min(...limit.filter((bound) => bound >= 0));
    const errors = series.flatMap(({ bins }) => bins.map(({ low, high }) => Math.max(-low, high) || 0));
    const largest = errors.reduce((a, b) => Math.max(a, b), 0.5);
    const scale = errorScale(Math.max(largest, tightest < Infinity ? tightest : 0));
    const bottom = frame.top + frame.height;
    const across = (/** @type {number} */ error) => `M${frame.left} ${scale.y(error)}h${this.pixels}`;
    const bound = (/** @type {number} */ sign) =>
      this.steps(
        limit.map((ulp, bin) => [this.from + bin, this.from + bin + 1, ulp <= scale.top ? scale.y(sign * ulp) : NaN]),
      );
    const ticks = this.axis.ticks(this.from, this.to, this.pixels);
    const lanes = this.drawFaults(series, bottom + 26);
    const title = `ulp${scale.linear ? "" : ", log scale"}${largest > scale.top ? `; pinned in red beyond ±${short(scale.top)}` : ""}`;
    this.marker.setAttribute("d", "");
    this.canvas.show(bottom + 26 + lanes.length * frame.lane, [
      svg("text", { x: frame.left, y: 12 }, title),
      path("field", box(frame.left, frame.top, this.pixels, frame.height)),
      path("grid", scale.marks.map(across).join("")),
      path("grid", ticks.map(({ offset }) => `M${frame.left + offset} ${frame.top}V${bottom + 4}`).join("")),
      ...this.drawErrors(series, scale),
      path("half", across(0.5) + across(-0.5)),
      path("limit", bound(1) + bound(-1)),
      ...scale.marks.map((mark) => beside(short(mark), frame.left, scale.y(mark))),
      ...ticks.map(({ offset, label }) => this.canvas.under(label, frame.left + offset, bottom)),
      ...lanes,
      this.marker,
    ]);
  }
}
