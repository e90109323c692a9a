import { html, svg } from "../dom.js";
import { clamp } from "./axis.js";

/** An SVG picture that is redrawn to fit its width, with a line of text under it for what the cursor is on. */
export class Canvas {
  /** @param {string} label @param {string} hint @param {(width: number) => void} draw */
  constructor(label, hint, draw) {
    this.hint = hint;
    this.width = 0;
    this.picture = svg("svg", { role: "img", "aria-label": label, tabindex: hint ? 0 : undefined });
    this.readout = html("figcaption", { "aria-live": "polite" }, hint);
    this.element = html("figure", {}, this.picture, hint && this.readout);
    new ResizeObserver(() => {
      if ([0, this.width].includes(this.element.clientWidth)) return;
      this.width = this.element.clientWidth;
      // Drawing changes the height, which an observer must not do within its own call.
      requestAnimationFrame(() => draw(this.width));
    }).observe(this.element);
  }

  /** @param {number} height @param {Node[]} shapes */
  show(height, shapes) {
    this.picture.setAttribute("height", String(height));
    this.picture.replaceChildren(...shapes);
  }

  /** @param {string[]} lines */
  tell(lines) {
    this.readout.textContent = lines.join("\n") || this.hint;
  }

  /** @param {"pointerdown" | "pointermove" | "pointerup"} type @param {(x: number, y: number) => void} action */
  onPointer(type, action) {
    this.picture.addEventListener(type, (event) => {
      if (type === "pointerdown") this.picture.setPointerCapture(event.pointerId);
      const { left, top } = this.picture.getBoundingClientRect();
      action(event.clientX - left, event.clientY - top);
    });
  }

  /** @param {Record<string, (() => void) | undefined>} actions */
  onKeys(actions) {
    this.picture.addEventListener("keydown", (event) => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
  }

  /** A label centred under a tick, but kept inside the picture. @param {string} label @param {number} x @param {number} y */
  under(label, x, y) {
    const half = label.length * 4;
    return svg("text", { x: clamp(x, half, this.width - half), y: y + 16, "text-anchor": "middle" }, label);
  }
}

/** A label that ends left of a tick. @param {string} label @param {number} x @param {number} y */
export function beside(label, x, y) {
  return svg("text", { x: x - 6, y: y + 4, "text-anchor": "end" }, label);
}

/** @param {string} style @param {string} d */
export function path(style, d) {
  return svg("path", { class: style, d });
}

/** A rectangle as part of a path. @param {number} x @param {number} y @param {number} width @param {number} height */
export function box(x, y, width, height) {
  return `M${x.toFixed(2)} ${y.toFixed(2)}h${width.toFixed(2)}v${height.toFixed(2)}h${(-width).toFixed(2)}z`;
}
