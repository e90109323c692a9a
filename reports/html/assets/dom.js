/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * Strings become text nodes, so nothing in a report is ever read as markup.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} label @param {() => void} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} title @param {(Child | Child[])[]} children */
export function section(title, ...children) {
  return html("section", {}, html("h2", {}, title), ...children);
}

/** @param {Child | Child[]} summary @param {boolean} open @param {(Child | Child[])[]} children */
export function fold(summary, open, ...children) {
  return html("details", { open }, html("summary", {}, summary), ...children);
}

/** A table that scrolls sideways on a narrow screen. @param {string} style @param {Node[]} head @param {Node[]} body */
export function table(style, head, body) {
  const element = html("table", { class: style }, html("thead", {}, head), html("tbody", {}, body));
  return html("div", { class: "scroll" }, element);
}

/** @param {string[]} titles */
export function headings(titles) {
  const cells = titles.map((title) => html("th", { scope: "col" }, title));
  return html("tr", {}, cells);
}

/** @param {(Child | Child[])[]} contents */
export function row(contents) {
  const cells = contents.map((content) => html("td", {}, content));
  return html("tr", {}, cells);
}

/** Names and values, without those that have no value. @param {[string, string | undefined][]} pairs */
export function facts(pairs) {
  const items = pairs.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : []));
  return html("dl", {}, items);
}

/** @param {string[]} lines */
export function bullets(lines) {
  const items = lines.map((line) => html("li", {}, line));
  return items.length > 0 && html("ul", {}, items);
}

/** A command with a button that copies it. @param {string} text */
export function command(text) {
  const code = html("code", {}, text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected"; // Browsers withhold the clipboard from pages served over plain HTTP.
    }
  });
  copy.addEventListener("blur", () => (copy.textContent = "Copy"));
  return html("div", { class: "command" }, code, copy);
}

/** @template T @param {T[]} items */
export function distinct(items) {
  return [...new Set(items)];
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
export function grouped(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
