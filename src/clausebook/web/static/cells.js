// What a cell of the table shows.
import { h, icon } from "./dom.js";
import { NAME } from "./session.js";
import { LOOKS, badge, level } from "./words.js";

const NO_BADGE = ["found", "derived"];

export function cellContent(row, column) {
  const cell = row.cells[column.key];
  if (column.key === NAME) return nameOf(row);
  if (column.key === "@standing") return standingOf(row);
  if (column.key === "@sides" && !cell) return null;
  const { look, text, checked, amended } = cell ?? { look: "pending" };
  if (column.key === "risks" && look === "not_found") return h("span.quiet", null, "None");
  return [
    text && (column.key === "risk_level" ? level(text) : h("span.text", { dir: "auto" }, text)),
    !NO_BADGE.includes(look) && badge(look),
    checked && h("span.tick", { title: LOOKS.checked[1], role: "img", ariaLabel: "Checked" }, icon("check")),
    amended && h("span.badge.amended", { title: "An amendment, or a person, has changed this since signing." }, "Amended"),
  ];
}

function nameOf(row) {
  const [, folder, name] = row.cells[NAME].text.match(/^(.*\/)?(.*)$/s);
  const status = row.cells["@status"].text;
  return [
    row.isAmendment && icon("beneath"),
    h(
      "span.names",
      { title: row.cells[NAME].text },
      h("span.text", null, name),
      folder && h("small", null, folder),
      status === "Partly read" && h("span.badge.doubt", null, status),
    ),
  ];
}

function standingOf(row) {
  const text = row.cells["@standing"]?.text;
  if (row.isAmendment) return h("span.quiet", null, "Amendment");
  if (text) return h("span.standing", { "data-standing": text }, text);
  return badge(row.cells["@status"].text.startsWith("Failed") ? "failed" : "pending");
}

/** For a file of which nothing could be read: the cause, to stand in place of all its cells. */
export function failureOf(row) {
  const isLost = Object.entries(row.cells).every(([key, cell]) => key.startsWith("@") || cell.look === "failed");
  const [status, cause] = row.cells["@status"].text.split(/: (.*)/s);
  return isLost && status === "Failed" && [badge("failed"), h("span.text", null, cause)];
}

/** Each contract, followed by its amendments. */
export const withAmendments = (rows) =>
  rows.flatMap((row) => [row, ...(row.amendments ?? []).map((each) => ({ ...each, isAmendment: true }))]);
