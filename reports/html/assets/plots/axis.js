/** @import { Stretch } from "../model" */

const doubleView = new DataView(new ArrayBuffer(8));

/** @param {number} value */
function magnitudeBits(value) {
  doubleView.setFloat64(0, Math.abs(value));
  return doubleView.getBigInt64(0);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {number} value @param {number} digits */
export function short(value, digits = 4) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(value);
  if (size === Infinity) return value < 0 ? "−∞" : "∞";
  const shown = Number.isFinite(rounded) ? rounded : value;
  const plain = size === 0 || (size >= 1e-3 && size < 1e4);
  const text = plain ? String(shown) : shown.toExponential(shown === rounded ? undefined : digits - 1);
  return text.replace("e+", "e").replaceAll("-", "−");
}

/**
 * The number in an interval that is easiest to read, and its rank: the lower, the easier.
 * @param {number} low @param {number} high @returns {{value: number, rank: number}}
 */
function simplest(low, high) {
  if (low < 0 && high > 0) return { value: 0, rank: -2 };
  if (low < 0) {
    const mirrored = simplest(-high, -low);
    return { ...mirrored, value: -mirrored.value };
  }
  if (low <= 1 && high >= 1) return { value: 1, rank: -1 };
  const middle = Math.sqrt(low) * Math.sqrt(high);
  const powers = [100, 10, 1].map((step) => Number(`1e${step * Math.round(Math.log10(middle) / step)}`));
  const roundings = Array.from({ length: 16 }, (_, digits) => Number(middle.toPrecision(digits + 1)));
  const candidates = [...powers, ...roundings, low];
  const rank = candidates.findIndex((value) => value >= low && value <= high);
  return { value: candidates[rank] ?? low, rank };
}

/** Inputs in float order. A place on the axis counts bins, so that every bin is drawn equally wide. */
export class Axis {
  /** @param {Stretch[]} stretches */
  constructor(stretches) {
    this.key = String(stretches);
    this.bins = 0;
    this.stretches = stretches.map(([from, to, bins]) => {
      this.bins += bins;
      const span = Number(magnitudeBits(to) - magnitudeBits(from));
      return { from, to, bins, span, start: this.bins - bins };
    });
  }

  /** Where two stretches meet, `upper` asks for the end of the first. @param {number} place */
  valueAt(place, upper = false) {
    const found = this.stretches.find(({ start, bins }) => (upper ? place <= start + bins : place < start + bins));
    const { from, to, bins, span, start } = found ?? this.stretches[this.stretches.length - 1];
    if (place >= start + bins) return to;
    doubleView.setBigInt64(0, magnitudeBits(from) + BigInt(Math.trunc((span * (place - start)) / bins)));
    return Math.sign(from) * doubleView.getFloat64(0);
  }

  /** @param {number} value */
  placeOf(value) {
    const stretch = this.stretches.find(({ to }) => value <= to);
    if (!stretch) return this.bins;
    const { from, bins, span, start } = stretch;
    return value <= from ? start : start + (bins * Number(magnitudeBits(value) - magnitudeBits(from))) / span;
  }

  /** @param {number} bin */
  describe(bin) {
    const [from, to] = [this.valueAt(bin), this.valueAt(bin + 1, true)];
    let digits = 4;
    while (digits < 17 && short(from, digits - 1) === short(to, digits - 1)) digits++;
    return `${short(from, digits)} to ${short(to, digits)}`;
  }

  /**
   * Round values between two places, far enough apart to be labelled.
   * @param {number} from @param {number} to @param {number} pixels @param {(label: string) => number} sizeOf
   */
  ticks(from, to, pixels, sizeOf = (label) => 7 * label.length + 22) {
    const slots = Math.max(2, Math.ceil(pixels / 24)) | 1;
    const edge = (/** @type {number} */ slot) => this.valueAt(from + ((to - from) * slot) / slots);
    const candidates = Array.from({ length: slots }, (_, slot) => simplest(edge(slot), edge(slot + 1)));
    /** @type {{offset: number, label: string}[]} */
    const ticks = [];
    for (const { value } of candidates.sort((a, b) => a.rank - b.rank)) {
      const offset = ((this.placeOf(value) - from) / (to - from)) * pixels;
      const label = short(value, 17);
      if (ticks.every((other) => Math.abs(other.offset - offset) > (sizeOf(label) + sizeOf(other.label)) / 2)) {
        ticks.push({ offset, label });
      }
    }
    return ticks;
  }
}
