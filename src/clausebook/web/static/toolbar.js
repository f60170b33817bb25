// Above the table: search, filters and the choice of columns.
import { go, view } from "./address.js";
import { debounced, fill, h, icon, isTyping } from "./dom.js";
import { chooseFilter, filterChips } from "./filters.js";
import { addColumn } from "./own_columns.js";
import { menu } from "./overlays.js";
import { NAME, session } from "./session.js";

const isShown = ({ key, shown }) => key === NAME || (shown ? !view.hide.includes(key) : view.show.includes(key));

export const shownColumns = () => session.about.columns.filter(isShown);

export function showColumn(column, wanted) {
  const list = column.shown ? "hide" : "show";
  const others = view[list].filter((key) => key !== column.key);
  go({ [list]: wanted === column.shown ? others : [...others, column.key] }, { replace: true });
}

function chooseColumns(anchor) {
  const box = (column) => {
    const onchange = (event) => showColumn(column, event.target.checked);
    return h("label.item", null, h("input", { type: "checkbox", checked: isShown(column), onchange }), column.heading);
  };
  const reset = () => (go({ show: [], hide: [] }), element.hidePopover());
  const element = menu(
    anchor,
    h("h3", null, "Columns"),
    session.about.columns.slice(1).map(box),
    h("hr"),
    h("button.item", { onclick: reset }, "Back to the usual ones"),
  );
}

export function toolbar() {
  const search = h("input", {
    id: "search",
    type: "search",
    placeholder: "Search all that a row holds",
    ariaLabel: "Search",
    oninput: debounced(() => go({ search: search.value, page: 0 }, { replace: Boolean(view.search) }), 160),
  });
  const chips = h("div.chips");
  const button = (sign, label, onclick) => h("button", { ariaLabel: label, onclick }, icon(sign), h("span.wide", null, label));
  const element = h(
    "div.toolbar",
    null,
    h("label.search", null, icon("search"), search),
    button("filter", "Filter", (event) => chooseFilter(event.currentTarget)),
    button("columns", "Columns", (event) => chooseColumns(event.currentTarget)),
    session.source.canEdit && button("plus", "Add a column", addColumn),
    chips,
  );
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event) || !search.isConnected) return;
    event.preventDefault();
    search.focus();
  });
  addEventListener("hashchange", () => (search.value = view.search));

  function draw() {
    if (document.activeElement !== search) search.value = view.search;
    const on = filterChips();
    fill(chips, on, on.length > 0 && h("button.link", { onclick: clearFilters }, "Clear all"));
  }
  return { element, draw };
}

export const clearFilters = () => go({ search: "", filters: [], page: 0 });
