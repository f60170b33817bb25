// The table. Only one page of it is in the document at a time, which keeps a large archive quick.
const PAGE = 100;
const FIXED = 2; // The name and the status come before the fields.
const STATUSES = ["failed", "pending", "needs_review", "done"];
const DOUBTS = ["low_confidence", "conflicting", "unverified", "failed"];
const table = byId("table");
const collator = new Intl.Collator(["en", "zh"], { numeric: true, sensitivity: "base" });
const folded = (text) => text.normalize("NFKC").toLowerCase();

// A cell is [state, text, size], and sorts by its size if it has one.
const rows = contracts.map((contract, number) => {
  const cells = [["found", contract.name], [contract.status, "", STATUSES.indexOf(contract.status)], ...contract.cells];
  return { number, contract, cells, texts: cells.map(([, text]) => folded(text)) };
});
let matching = rows;
let page = 0;
let order = null;

function applyFilters() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const column = byId("field").value === "" ? null : Number(byId("field").value);
  const state = byId("state").value;
  const states = state === "doubt" ? [...DOUBTS, "needs_review"] : [state];
  const within = (list) => (column === null ? list : [list[column]]);
  matching = rows.filter(
    (row) =>
      (!chosenBar || chosenBar.test(row.contract)) &&
      (!state || within(row.cells).some(([each]) => states.includes(each))) &&
      words.every((word) => within(row.texts).some((text) => text.includes(word))),
  );
  if (order) matching.sort((a, b) => compare(a.cells[order.column], b.cells[order.column], order.sign));
  byId("clear").hidden = !(words.length || state || chosenBar || column !== null);
  showPage(0);
}

/** Cells with no value come last either way, grouped by their state. */
function compare([stateA, textA, sizeA], [stateB, textB, sizeB], sign) {
  const [kindA, kindB] = [sizeA !== undefined ? 0 : textA ? 1 : 2, sizeB !== undefined ? 0 : textB ? 1 : 2];
  if (kindA !== kindB) return kindA - kindB;
  if (kindA === 2) return collator.compare(stateA, stateB);
  return sign * (kindA === 0 ? sizeA - sizeB : collator.compare(textA, textB));
}

function sortBy(column) {
  order = { column, sign: order?.column === column ? -order.sign : 1 };
  for (const header of table.rows[0].cells) {
    header.ariaSort = header.cellIndex !== column ? null : order.sign > 0 ? "ascending" : "descending";
  }
  applyFilters();
}

function drawCell([state, text], column, contract) {
  const plain = state === "found" || state === "derived";
  const isLevel = text && fields[column - FIXED]?.name === "risk_level" && contract.level !== "unknown";
  const content = make(
    "div",
    { className: text.length < 24 ? "short" : "" },
    !plain && badge(state),
    column === 1 && contract.stale && badge("stale"),
    isLevel && make("i", { className: contract.level }),
    text,
  );
  const cell = make(column ? "td" : "th", { tabIndex: -1, className: column ? state : "" }, content);
  if (!column) cell.scope = "row";
  return cell;
}

function showPage(wanted) {
  const last = Math.max(0, Math.ceil(matching.length / PAGE) - 1);
  page = Math.max(0, Math.min(last, wanted));
  const shown = matching.slice(page * PAGE, (page + 1) * PAGE);
  table.tBodies[0].replaceChildren(
    ...shown.map(({ cells, contract }) => make("tr", {}, ...cells.map((cell, n) => drawCell(cell, n, contract)))),
  );
  const range = last ? `${page * PAGE + 1}–${page * PAGE + shown.length} of ` : "";
  const filtered = matching.length < rows.length ? ` (of ${rows.length.toLocaleString("en")})` : "";
  byId("count").textContent = range + counted(matching.length, "file") + filtered;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === last;
  byId("next").parentElement.hidden = !last;
  table.parentElement.scrollTop = 0;
  if (!table.querySelector('[tabindex="0"]')) table.rows[0].cells[0].tabIndex = 0;
}

function select(cell) {
  for (const other of table.querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
  cell.tabIndex = 0;
  cell.focus();
}

function activate(cell) {
  const line = cell.parentElement.rowIndex;
  if (!line) return sortBy(cell.cellIndex);
  const { number } = matching[page * PAGE + line - 1];
  showEvidence(number, cell.cellIndex < FIXED ? null : cell.cellIndex - FIXED, cell);
}

table.onclick = (event) => {
  const cell = event.target.closest("td, th");
  if (!cell) return;
  select(cell);
  activate(cell);
};

table.onkeydown = (event) => {
  const cell = event.target.closest("td, th");
  if (!cell || event.altKey || event.metaKey) return;
  const [line, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  const target = {
    ArrowLeft: [line, column - 1],
    ArrowRight: [line, column + 1],
    ArrowUp: [line - 1, column],
    ArrowDown: [line + 1, column],
    Home: [line, 0],
    End: [line, FIXED + fields.length - 1],
    PageUp: [1, column, -1],
    PageDown: [1, column, 1],
  }[event.key];
  if (!target && event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  if (!target) return activate(cell);
  if (target[2]) showPage(page + target[2]);
  const next = table.rows[target[0]]?.cells[target[1]];
  if (!next) return;
  select(next);
  // An open panel follows the keys, so that a column can be read down without a click.
  if (!panel.hidden && target[0]) activate(next);
};

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  byId("search").focus();
});

const headings = [{ name: "file", about: "" }, { name: "status", about: "" }, ...fields];
table.tHead.append(
  make("tr", {}, ...headings.map(({ name, about }) => make("th", { scope: "col", tabIndex: -1, title: about }, name))),
);
byId("field").append(...headings.map(({ name }, column) => new Option(name, column)));
const present = new Set(rows.flatMap((row) => row.cells.map(([state]) => state)));
byId("state").append(
  new Option("anything in doubt", "doubt"),
  ...Object.keys(STATES)
    .filter((state) => present.has(state))
    .map((state) => new Option(STATES[state][0], state)),
);
for (const id of ["search", "field", "state"]) byId(id).oninput = applyFilters;
byId("clear").onclick = () => {
  for (const id of ["search", "field", "state"]) byId(id).value = "";
  chooseBar(null);
  byId("search").focus();
};
byId("previous").onclick = () => showPage(page - 1);
byId("next").onclick = () => showPage(page + 1);
applyFilters();
