// The view is kept in the address, as in #contracts?q=lease&is.risk_level=High&sort=-expiry_date.
import { NAME, emit } from "./session.js";

const FILTER = /^(is|has|min|max|look)\.(.+)$/s;

function read() {
  const [screen, query] = location.hash.slice(1).split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  const sort = given.get("sort") ?? NAME;
  return {
    screen: screen || "contracts",
    search: given.get("q") ?? "",
    filters: [...new Set(given.keys())].flatMap((name) => {
      const [, test, key] = name.match(FILTER) ?? [];
      return test ? [{ key, test, values: given.getAll(name) }] : [];
    }),
    sort: sort.replace(/^-/, ""),
    descending: sort.startsWith("-"),
    page: Math.min(1e6, Math.max(0, (parseInt(given.get("page")) || 1) - 1)),
    show: given.getAll("show"),
    hide: given.getAll("hide"),
    file: given.get("file"),
    cell: given.get("cell"),
    teach: given.get("teach"),
  };
}

export const view = read();

export function addressOf(changes) {
  const next = { ...view, ...changes };
  const sort = (next.descending ? "-" : "") + next.sort;
  const pairs = [
    ["q", next.search],
    ...next.filters.flatMap(({ key, test, values }) => values.map((value) => [`${test}.${key}`, value])),
    ["sort", sort !== NAME && sort],
    ["page", next.page && next.page + 1],
    ...["show", "hide"].flatMap((name) => next[name].map((key) => [name, key])),
    ...["teach", "file", "cell"].map((name) => [name, next[name]]),
  ];
  const query = String(new URLSearchParams(pairs.filter(([, value]) => value))).replaceAll("%40", "@");
  return `#${next.screen}${query && `?${query}`}`;
}

/** With `replace`, the browser's Back skips this step. */
export function go(changes, { replace = false } = {}) {
  const address = addressOf(changes);
  if (address === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  follow();
}

export const screenAddress = (screen, more) => addressOf({ screen, file: null, cell: null, teach: null, ...more });

export const filteredAddress = (key, test, ...values) =>
  screenAddress("contracts", { search: "", page: 0, filters: [{ key, test, values }] });

function follow() {
  Object.assign(view, read());
  emit("view");
}

addEventListener("hashchange", follow);
