// The data of a report, which is inside its page. It answers as the server would, but changes nothing.
import { ANY, NAME } from "./session.js";
import { folded } from "./words.js";

const OF_ANY_FILE = [NAME, "@status"];
const itemsOf = (cell) => cell?.items ?? (cell?.text ? [cell.text] : []);
const familyOf = (row) => [row, ...(row.amendments ?? [])];
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

const TESTS = {
  is: (cell, value) => itemsOf(cell).includes(value),
  has: (cell, value) => folded([cell.text, ...itemsOf(cell)].join("\n")).includes(folded(value)),
  min: (cell, value) => cell.number >= value,
  max: (cell, value) => cell.number <= value,
  look: (cell, value) => (value === "checked" ? cell.checked : cell.look === value),
};

function passes(row, [key, test, values]) {
  const files = test === "look" || OF_ANY_FILE.includes(key) ? familyOf(row) : [row];
  const cells = files.flatMap((file) => (key === ANY ? Object.values(file.cells) : (file.cells[key] ?? [])));
  return cells.some((cell) => values.some((value) => TESTS[test](cell, value)));
}

/** Cells with no value come last either way. */
function inOrder(key, descending) {
  const by = (part, a = {}, b = {}) =>
    (a[part] === undefined) - (b[part] === undefined) || (descending ? -1 : 1) * compare(a[part], b[part]);
  return ({ cells: a }, { cells: b }) =>
    by("number", a[key], b[key]) || by("order", a[key], b[key]) || compare(a[key]?.look, b[key]?.look);
}

export function inlineSource({ about, rows, files, overview }) {
  const texts = new Map();
  let matching = rows;

  async function file(id) {
    if (!Object.hasOwn(files, id)) throw new Error("That file is not in this report.");
    const bytes = Uint8Array.from(atob(files[id]), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }

  async function textOf(row) {
    const parts = await Promise.all(
      familyOf(row).map(async ({ id, cells }) => {
        const facts = Object.values((await file(id)).cells).flatMap((cell) => cell.facts);
        return [Object.values(cells).map((cell) => cell.text), facts.map((fact) => [fact.text, fact.quote, fact.about])];
      }),
    );
    return folded(parts.flat(Infinity).join("\n"));
  }

  async function table({ search, filters, sort, descending, page }) {
    const words = folded(search).split(/\s+/).filter(Boolean);
    let found = rows.filter((row) => filters.every((filter) => passes(row, filter)));
    if (words.length) {
      for (const row of found) if (!texts.has(row)) texts.set(row, textOf(row));
      const held = await Promise.all(found.map((row) => texts.get(row)));
      found = found.filter((_, at) => words.every((word) => held[at].includes(word)));
    }
    matching = found.sort(inOrder(sort, descending));
    const shown = matching.slice(page * about.pageSize, (page + 1) * about.pageSize);
    return { matching: matching.length, total: rows.length, rows: shown };
  }

  async function choices(key, has = "") {
    const counts = new Map();
    for (const row of OF_ANY_FILE.includes(key) ? rows.flatMap(familyOf) : rows) {
      for (const item of new Set(itemsOf(row.cells[key]))) counts.set(item, (counts.get(item) ?? 0) + 1);
    }
    const found = [...counts].filter(([item]) => folded(item).includes(folded(has)));
    return found.sort((a, b) => b[1] - a[1] || compare(a[0], b[0])).slice(0, 200);
  }

  /** A browser follows no link from a served page to the disk, so there the contract must be served too. */
  async function original(id, page) {
    const { link, path } = await file(id);
    const place = page && !link.inside ? `#page=${page}` : "";
    if (location.protocol === "file:") return { href: link.absolute + place, inside: link.inside };
    const answer = link.relative && (await fetch(`./${link.relative}`, { method: "HEAD" }).catch(() => null));
    if (answer?.ok) return { href: `./${link.relative}${place}`, inside: link.inside };
    return { whyNot: `The original is not served beside this report, and a web page cannot open it from the disk. It was read from ${path}` };
  }

  return {
    canEdit: false,
    about: async () => about,
    overview: async () => overview,
    deadlines: async (id) => overview.deadlines.filter((deadline) => deadline.file === id),
    whole: () => ({ overview, rows: matching, total: rows.length }),
    table,
    choices,
    file,
    original,
  };
}
