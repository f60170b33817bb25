// The table of contracts. Only one page of it is in the document at a time.
import { go, view } from "./address.js";
import { cellContent, failureOf, withAmendments } from "./cells.js";
import { byId, fill, h, icon, iconButton, latestOnly } from "./dom.js";
import { askedFilters, filterForm } from "./filters.js";
import { menu } from "./overlays.js";
import { ownColumnItems } from "./own_columns.js";
import { NAME, on, session } from "./session.js";
import { clearFilters, shownColumns, showColumn, toolbar } from "./toolbar.js";
import { badge, counted, figure } from "./words.js";

const LEGEND = ["guess", "doubt", "checked", "not_stated", "not_found", "failed"];
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export function tableScreen() {
  const tools = toolbar();
  const table = h("table", { id: "table", role: "grid", ariaLabel: "Contracts", onclick, onkeydown });
  const empty = h("div.empty");
  const frame = h("div.frame", null, table, empty);
  const footer = h("footer");
  const element = h("div.contracts", null, tools.element, frame, footer);
  const load = latestOnly((asked) => session.source.table(asked));
  const sizes = new ResizeObserver(() => table.style.setProperty("--first", `${table.rows[0].cells[0].offsetWidth}px`));
  let [asked, drawn, lastPage, wanted, place] = ["", "", 0, null, 0];

  async function draw(entered) {
    tools.draw();
    const { search, sort, descending, page } = view;
    const request = { search, filters: askedFilters(), sort, descending, page };
    const columns = shownColumns();
    const state = JSON.stringify([request, session.about.revision, columns.map(({ key }) => key)]);
    if (state !== drawn || entered) {
      drawn = state;
      table.ariaBusy = "true";
      const answer = await load(request).catch((error) => ((drawn = ""), Promise.reject(error)));
      if (!answer) return;
      if (!answer.rows.length && page) return go({ page: 0 }, { replace: true });
      drawRows(answer, columns);
      drawFooter(answer);
      if (asked !== (asked = JSON.stringify(request))) frame.scrollTop = 0;
      table.ariaBusy = null;
    }
    markOpenCell();
  }

  function drawRows({ rows }, columns) {
    const focused = table.contains(document.activeElement) && document.activeElement.closest("td, th");
    const [id, line, key] = focused ? [focused.parentElement.dataset.id, focused.parentElement.rowIndex, focused.dataset.key] : [];
    sizes.disconnect();
    fill(
      table,
      h("thead", null, h("tr", null, columns.map(heading))),
      h("tbody", null, withAmendments(rows).map((row) => drawRow(row, columns))),
    );
    fill(empty, !rows.length && [h("p", null, "No contract matches."), h("button", { onclick: clearFilters }, "Clear the search and filters")]);
    const again = focused && (cellAt(id, key) ?? inRow(table.rows[Math.min(line, table.rows.length - 1)], key));
    (again || table.rows[0].cells[0]).tabIndex = 0;
    if (again) again.focus({ preventScroll: true });
    sizes.observe(table.rows[0].cells[0]);
    const added = inRow(table.rows[0], wanted);
    if (added) (wanted = null), added.scrollIntoView({ inline: "nearest", block: "nearest" });
  }

  function drawFooter({ matching, total }) {
    const size = session.about.pageSize;
    lastPage = Math.max(0, Math.ceil(matching / size) - 1);
    const range = `${figure(view.page * size + 1)}–${figure(Math.min(matching, (view.page + 1) * size))}`;
    fill(
      footer,
      h("span", { id: "count", role: "status" }, matching < total && `${figure(matching)} of `, counted(total, "contract")),
      h("span.legend", null, LEGEND.map(badge)),
      lastPage > 0 &&
        h(
          "span.pager",
          null,
          iconButton("left", "Previous page", () => turn(-1), { disabled: !view.page }),
          range,
          iconButton("right", "Next page", () => turn(1), { disabled: view.page >= lastPage }),
        ),
    );
  }

  const turn = (step) => go({ page: Math.max(0, Math.min(lastPage, view.page + step)) });
  const inRow = (row, key) => row && [...row.cells].find((cell) => cell.dataset.key === key);
  const cellAt = (id, key) => inRow([...table.rows].find((row) => id && row.dataset.id === id), key);

  function markOpenCell() {
    const [before, open] = [table.querySelector("[aria-selected]"), cellAt(view.file, view.cell ?? NAME)];
    if (before === open) return;
    before?.removeAttribute("aria-selected");
    open?.setAttribute("aria-selected", "true");
    keepInView(open);
  }

  /** The first column and the headings stay in place, and must not cover it. */
  function keepInView(cell) {
    frame.style.scrollPadding = `${table.tHead.offsetHeight}px 0 0 ${cell?.cellIndex ? table.rows[0].cells[0].offsetWidth : 0}px`;
    (cell?.colSpan > 1 ? cell.firstChild : cell)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function focus(cell) {
    for (const other of table.querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
    cell.tabIndex = 0;
    cell.focus({ preventScroll: true });
    keepInView(cell);
  }

  function activate(cell) {
    const [id, key] = [cell.parentElement.dataset.id, cell.dataset.key];
    if (!id) return go({ sort: key, descending: view.sort === key && !view.descending, page: 0 });
    go({ file: id, cell: key.startsWith("@") ? null : key }, { replace: Boolean(view.file) });
  }

  function onclick(event) {
    const cell = event.target.closest("td, th");
    if (!cell || event.target.closest("button")) return;
    focus(cell);
    activate(cell);
  }

  function onkeydown(event) {
    const cell = event.target.closest("td, th");
    if (!cell || event.altKey || event.metaKey || event.ctrlKey) return;
    const row = cell.parentElement;
    const [down, across] = STEPS[event.key] ?? { Home: [0, -cell.cellIndex], End: [0, row.cells.length - 1 - cell.cellIndex] }[event.key] ?? [];
    if (event.key === "Enter" || event.key === " ") activate(cell);
    else if (event.key === "PageUp" || event.key === "PageDown") turn(event.key === "PageUp" ? -1 : 1);
    else if (down === undefined) return;
    event.preventDefault();
    // A failed file's row has one cell for all its columns, and must not lose the place in them.
    if (across || cell.colSpan === 1) place = cell.cellIndex + across;
    const cells = table.rows[row.rowIndex + down]?.cells;
    const next = cells?.[Math.min(place, cells.length - 1)];
    if (!next) return;
    focus(next);
    // An open panel follows the keys, so that a column can be read down without a click.
    if (!byId("panel").hidden && next.parentElement.dataset.id) activate(next);
  }

  // The panel takes room from the table.
  new ResizeObserver(() => table.tHead && keepInView(table.querySelector("[aria-selected]"))).observe(frame);
  on("saving", ({ id, key }) => {
    if (id) cellAt(id, key)?.firstChild.append(h("span.badge.pending.saving", null, "Saving…"));
    else table.querySelector(".saving")?.remove();
  });
  on("column added", (key) => (wanted = key));
  on("panel closed", () => table.isConnected && table.querySelector('[tabindex="0"]')?.focus());
  return { element, draw };
}

function drawRow(row, columns) {
  const failure = columns.length > 1 && failureOf(row);
  const cells = (failure ? columns.slice(0, 1) : columns).map((column, at) => {
    const look = row.cells[column.key]?.look ?? "";
    const properties = { tabIndex: -1, scope: at ? null : "row", "data-key": column.key };
    return h(`${at ? "td" : "th"}.${look}`, properties, h("div", null, cellContent(row, column)));
  });
  if (failure) cells.push(h("td.failed.whole", { tabIndex: -1, colSpan: columns.length - 1, "data-key": "@status" }, h("div", null, failure)));
  return h(`tr${row.isAmendment ? ".amendment" : ""}`, { "data-id": row.id }, cells);
}

function heading(column) {
  const order = view.sort === column.key ? (view.descending ? "descending" : "ascending") : null;
  const more = iconButton("more", `Options for ${column.heading}`, (event) => columnMenu(event.currentTarget, column), { tabIndex: -1 });
  return h(
    `th${column.own ? ".own" : ""}`,
    { scope: "col", tabIndex: -1, ariaSort: order, title: column.about, "data-key": column.key },
    h("div", null, h("span", null, column.heading), order && icon(view.descending ? "down" : "up"), more),
  );
}

function columnMenu(anchor, column) {
  const close = () => element.hidePopover();
  const element = menu(
    anchor,
    column.own && session.source.canEdit && [ownColumnItems(column, close), h("hr")],
    filterForm(column),
    column.key !== NAME && [h("hr"), h("button.item", { onclick: () => (close(), showColumn(column, false)) }, "Hide this column")],
  );
}
