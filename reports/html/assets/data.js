/** @import { Page, Result } from "./model" */

/** @type {Page} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** Reads a series as reports/html/series.hpp describes it. @param {string} text */
export function unpack(text) {
  /** @type {number[]} */
  const codes = [];
  for (let at = 0; at < text.length; at++) {
    const character = text.charCodeAt(at);
    if (character >= 63) codes.push((character - 63) * 64 + text.charCodeAt(++at) - 63);
    else codes.push(...Array(character - 34).fill(codes.at(-1)));
  }
  return codes;
}

/** Errors in ulp; NaN where there is none. @param {string} text */
export function unpackErrors(text) {
  return unpack(text).map((code) =>
    code ? Math.sign(code - 2048) * (page.levels[Math.abs(code - 2048)] ?? Infinity) : NaN,
  );
}

/** @param {number} bits */
export function kindsIn(bits) {
  return page.kinds.filter((_, kind) => bits & (1 << kind));
}

/** @param {Result} result */
export function headlineOf({ headline, figures }) {
  return figures ? headline.replace(">=", "≥ ") : headline;
}

/** What tells a result from the others of its function. @param {Result} result */
export function variantOf(result) {
  const rounding = result.rounding !== "nearest" && result.rounding;
  const mode = result.mode !== "default" && result.mode;
  const run = page.comparison && `${page.columns[result.column][0]}:`;
  const subject = result.subject !== result.function && result.subject;
  return [run, subject, result.type, result.backend, mode, rounding].filter(Boolean).join(" ");
}

/** A link that outlives a new run of the same suite. @param {Result} result */
export function linkTo(result) {
  const parts = [result.function, result.type, result.backend, result.mode, result.rounding, result.subject];
  if (page.comparison) parts.push(String(result.run));
  return `#${parts.map(encodeURIComponent).join("/")}`;
}
