// Making elements. Strings among the children become text nodes, so nothing from a contract is parsed as HTML.
export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("button.primary", { onclick }, "Save")`. A property with a hyphen is set as an attribute. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ").trim();
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined || value === null) continue;
    if (name === "style") for (const part of Object.entries(value)) element.style.setProperty(...part);
    else if (name.includes("-") || name === "list") element.setAttribute(name, value);
    else element[name] = value;
  }
  if (tag === "button" && !properties?.type) element.type = "button";
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

const ICONS = {
  check: "M3 8.5l3.2 3.2L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5L14 14",
  filter: "M2 4h12M4.5 8h7M6.5 12h3",
  columns: "M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  left: "M10 3L5 8l5 5",
  right: "M6 3l5 5-5 5",
  more: "M4 6l4 4 4-4",
  open: "M9 3h4v4M13 3L7.5 8.5M11 10v3H3V5h3",
  beneath: "M4 2v7h9M10 6l3 3-3 3",
  warning: "M8 2.5l6 10.5H2zM8 6.5v3M8 11.2v.1",
  play: "M5 3l8 5-8 5z",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "icon");
  svg.ariaHidden = "true";
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export const iconButton = (name, label, onclick, more) =>
  h("button.plain.square", { ariaLabel: label, title: label, onclick, ...more }, icon(name));

let fields = 0;

/** `control` may also be an element that holds one. */
export function labelled(text, control, hint) {
  const id = ((control.querySelector("input") ?? control).id = `field-${++fields}`);
  return h("div.field", null, h("label", { htmlFor: id }, text), control, hint && h("small", null, hint));
}

export const isTyping = (event) => Boolean(event.target.closest?.("input, textarea, select, dialog[open], :popover-open"));

export function debounced(action, milliseconds) {
  let timer;
  return (...given) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...given);
  };
}

/** Wraps a load so that only the answer to its latest call is used. An earlier one gives undefined. */
export function latestOnly(load) {
  let latest = 0;
  return async (...given) => {
    const turn = ++latest;
    const answer = await load(...given);
    return turn === latest ? answer : undefined;
  };
}
