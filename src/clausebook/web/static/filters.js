// Choosing filters, and showing those that are on.
import { go, view } from "./address.js";
import { debounced, fill, h, icon, iconButton, labelled, latestOnly } from "./dom.js";
import { menu } from "./overlays.js";
import { ANY, columnOf, session } from "./session.js";
import { LOOKS, dayInWords, dayNumber, figure } from "./words.js";

const ANY_COLUMN = { key: ANY, heading: "Any column", form: { kind: "any" } };
const RANGES = ["date", "duration", "number", "money"];
const DAYS_IN = { days: 1, months: 30.436875, years: 365.2425 };

const kindOf = ({ key, form }) => (["duties", "obligations"].includes(key) ? "any" : (form.item ?? form).kind);
const filterColumn = (key) => (key === ANY ? ANY_COLUMN : columnOf(key));
const valuesOf = (key, test) => view.filters.find((each) => each.key === key && each.test === test)?.values ?? [];

function setFilter(key, test, values) {
  const others = view.filters.filter((each) => each.key !== key || each.test !== test);
  go({ filters: [...others, { key, test, values }], page: 0 });
}

/** For a source, which compares numbers: a day counts from 1970, and "3 months" is so many days. */
export function askedFilters() {
  return view.filters.flatMap(({ key, test, values }) => {
    if (!filterColumn(key)) return [];
    if (test !== "min" && test !== "max") return [[key, test, values]];
    const [count, unit] = values[0].split(" ");
    const slack = unit && unit !== "days" ? { min: -0.5, max: 0.5 }[test] : 0;
    const bound = /^\d{4}-/.test(count) ? dayNumber(count) : Number(count) * (DAYS_IN[unit] ?? 1) + slack;
    return Number.isFinite(bound) ? [[key, test, [bound]]] : [];
  });
}

export function filterInWords({ key, test, values }) {
  const column = filterColumn(key);
  const isDate = kindOf(column) === "date" && Number.isFinite(dayNumber(values[0]));
  const bound = isDate ? dayInWords(values[0]) : values[0];
  const said = {
    is: () => values.join(" or "),
    has: () => `contains “${values[0]}”`,
    min: () => `${isDate ? "from" : "at least"} ${bound}`,
    max: () => `${isDate ? "until" : "at most"} ${bound}`,
    look: () => values.map((look) => LOOKS[look]?.[0] ?? look).join(" or "),
  }[test]();
  return [column.heading, said];
}

export const filtersOn = () => view.filters.filter(({ key }) => filterColumn(key));

export function filterChips() {
  return filtersOn().map((filter) => {
    const [heading, said] = filterInWords(filter);
    const onclick = (event) => menu(event.currentTarget, filterForm(filterColumn(filter.key)));
    return h(
      "span.chip",
      null,
      h("button.plain", { onclick }, h("span.quiet", null, heading), h("span", null, said)),
      iconButton("close", `Remove the filter on ${heading}`, () => setFilter(filter.key, filter.test, [])),
    );
  });
}

export function chooseFilter(anchor) {
  const choose = (column) => {
    fill(element, filterForm(column));
    element.querySelector("input")?.focus();
  };
  const element = menu(
    anchor,
    h("h3", null, "Filter by"),
    [ANY_COLUMN, ...session.about.columns].map((column) =>
      h("button.item", { onclick: () => choose(column) }, h("span", null, column.heading), icon("right")),
    ),
  );
}

export function filterForm(column) {
  const kind = kindOf(column);
  const hasStates = column === ANY_COLUMN || !column.key.startsWith("@");
  const looks = Object.keys(LOOKS).filter((look) => look !== "found" && look !== "derived");
  return h(
    "div.filter",
    null,
    h("h3", null, column.heading),
    RANGES.includes(kind) ? range(column.key, kind) : kind !== "any" && choices(column),
    hasStates && [h("h3", null, "State"), h("div.pair", null, looks.map((look) => box(column.key, "look", look, LOOKS[look][0])))],
  );
}

function box(key, test, value, label, count) {
  const onchange = (event) => {
    const others = valuesOf(key, test).filter((each) => each !== value);
    setFilter(key, test, event.target.checked ? [...others, value] : others);
  };
  const input = h("input", { type: "checkbox", checked: valuesOf(key, test).includes(value), onchange });
  return h("label.item", null, input, h("span", null, label), count && h("small", null, figure(count)));
}

function choices({ key, heading }) {
  const list = h("div.choices");
  const load = latestOnly((has) => session.source.choices(key, has));
  async function show(has) {
    const found = await load(has);
    if (!found) return;
    const contains = h("button.item", { onclick: () => setFilter(key, "has", [has]) }, `All that contain “${has}”`);
    fill(list, has && contains, found.map(([item, count]) => box(key, "is", item, item, count)));
  }
  show("");
  const input = h("input", {
    type: "search",
    placeholder: "Find a value",
    ariaLabel: `Find a value of ${heading}`,
    oninput: debounced(() => show(input.value.trim()), 150),
    onkeydown: (event) => event.key === "Enter" && setFilter(key, "has", [input.value.trim()]),
  });
  return [input, list];
}

function range(key, kind) {
  const bound = (test, label) => {
    const [count = "", chosen = "days"] = valuesOf(key, test)[0]?.split(" ") ?? [];
    const onchange = () => setFilter(key, test, [input.value && [input.value, unit?.value].filter(Boolean).join(" ")]);
    const input = h("input", { type: kind === "date" ? "date" : "number", step: "any", value: count, onchange });
    const options = Object.keys(DAYS_IN).map((name) => h("option", { selected: name === chosen }, name));
    const unit = kind === "duration" ? h("select", { ariaLabel: "Unit", onchange }, options) : null;
    return labelled(label, h("span.joined", null, input, unit));
  };
  const [least, most] = kind === "date" ? ["From", "Until"] : ["At least", "At most"];
  return h("div.range", null, bound("min", least), bound("max", most), kind === "money" && h("small", null, "Currencies are not converted."));
}
