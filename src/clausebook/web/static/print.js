// A report is printed whole: the overview, and every matching contract with every chosen column.
import { view } from "./address.js";
import { cellContent, failureOf, withAmendments } from "./cells.js";
import { byId, fill, h } from "./dom.js";
import { filterInWords, filtersOn } from "./filters.js";
import { overviewOf } from "./overview.js";
import { session } from "./session.js";
import { shownColumns } from "./toolbar.js";
import { counted, dayInWords, figure } from "./words.js";

function draw() {
  const { overview, rows, total } = session.source.whole();
  const [name, ...columns] = shownColumns();
  const chosen = [view.search && `“${view.search}”`, ...filtersOn().map((each) => filterInWords(each).join(": "))].filter(Boolean);
  // No sheet is wide enough for the table, so each contract is a block.
  const block = (row) =>
    h(
      `article${row.isAmendment ? ".amendment" : ""}`,
      null,
      h("h3", null, cellContent(row, name)),
      failureOf(row) ||
        h("dl", null, columns.map((column) => h("div", null, h("dt", null, column.heading), h("dd", null, cellContent(row, column))))),
    );
  fill(
    byId("printed"),
    h("h1", null, `${document.title}, ${dayInWords(session.about.today)}`),
    h("div.overview", null, overviewOf(overview, Infinity)),
    h("h2.all", null, rows.length < total && `${figure(rows.length)} of `, counted(total, "contract"), chosen.length > 0 && ` (${chosen.join("; ")})`),
    withAmendments(rows).map(block),
  );
}

export function printWhole() {
  addEventListener("beforeprint", draw);
  matchMedia("print").addEventListener("change", ({ matches }) => (matches ? draw() : fill(byId("printed"))));
}
