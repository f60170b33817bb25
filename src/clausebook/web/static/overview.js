// The overview: risk by rule and side, coming deadlines, and the files that did not come through.
import { addressOf, filteredAddress, screenAddress, view } from "./address.js";
import { fill, h, latestOnly } from "./dom.js";
import { ownCompany } from "./own_company.js";
import { columnOf, on, session } from "./session.js";
import { badge, counted, dayInWords, daysLeft, figure, level, momentInWords, today, whenInWords } from "./words.js";

const MONTHS = 18;
const SOON = 90;
const FIRST = 12;
const SIDE_HEADINGS = ["Against us", "Both", "Against them", "Side not known", "Clause not found"];

export function overviewScreen() {
  const element = h("div.overview");
  const load = latestOnly(() => session.source.overview());
  let revision;

  async function draw(entered) {
    if (!entered && revision === session.about.revision) return;
    revision = session.about.revision;
    if (!element.hasChildNodes()) fill(element, h("p.quiet", null, "Counting…"));
    const overview = await load();
    if (overview) fill(element, overviewOf(overview, FIRST));
  }
  on("own company", () => view.screen === "overview" && draw(true));
  return { element, draw };
}

/** Each list shows `first` items until more are asked for. */
export function overviewOf(overview, first) {
  const hasDates = ["expiry_date", "term"].some(columnOf);
  return [
    tiles(overview, hasDates),
    h(
      "div.cards",
      null,
      h("div", null, columnOf("risks") && risk(overview), troubles(overview.troubles, first)),
      h("div", null, hasDates && deadlines(overview.deadlines, first), overview.runs && runs(overview.runs)),
    ),
  ];
}

const card = (id, title, aside, ...children) => h(`section.card.${id}`, { ariaLabel: title }, h("header", null, h("h2", null, title), aside), children);

function listed(items, line, first, whenEmpty) {
  const list = h("div.lines");
  const show = (count) => {
    const more = h("button.link", { onclick: () => show(count * 5) }, `Show more (${figure(items.length - count)} left)`);
    fill(list, items.slice(0, count).map(line), items.length > count && more, !items.length && h("p.quiet", null, whenEmpty));
  };
  show(first);
  return list;
}

function tiles({ contracts, standings, levels, deadlines: all, doubts, troubles: failed }, hasDates) {
  const soon = all.filter(({ day }) => day && daysLeft(day) >= 0 && daysLeft(day) <= SOON).length;
  const tile = (count, label, href, warning) => h(`${href ? "a" : "div"}.tile${count && warning ? `.${warning}` : ""}`, { href }, h("b", null, figure(count)), label);
  return h(
    "div.tiles",
    null,
    tile(contracts, contracts === 1 ? "contract" : "contracts", screenAddress("contracts", { search: "", filters: [], page: 0 })),
    hasDates && tile(standings.Active ?? 0, "active", filteredAddress("@standing", "is", "Active")),
    columnOf("risk_level") && tile(levels.High ?? 0, "at high risk", filteredAddress("risk_level", "is", "High"), "bad"),
    hasDates && tile(soon, `due in ${SOON} days`),
    tile(doubts, "to review", session.source.canEdit ? screenAddress("review") : filteredAddress("@any", "look", "guess", "doubt", "failed"), "warn"),
    tile(failed.length, "not fully read", filteredAddress("@status", "is", "Failed", "Partly read"), "bad"),
  );
}

function risk(overview) {
  const { rules, sides, levels } = overview;
  const used = sides.filter((side) => rules.some((rule) => rule.sides[side]));
  const most = Math.max(1, ...rules.flatMap((rule) => Object.values(rule.sides)));
  const worstFirst = (a, b) => sides.map((side) => (b.sides[side] ?? 0) - (a.sides[side] ?? 0)).find(Boolean) ?? 0;
  const count = ({ rule, sides: counts }, side) => {
    const properties = { href: filteredAddress("@sides", "is", `${rule}: ${side}`), ariaLabel: `${rule}, ${side}: ${counts[side]}`, style: { "--share": counts[side] / most } };
    return h("td", null, counts[side] && h(`a.side-${sides.indexOf(side)}`, properties, figure(counts[side])));
  };
  const byLevel = ["High", "Medium", "Low"].map((name) => h("a", { href: filteredAddress("risk_level", "is", name) }, level(name), figure(levels[name] ?? 0)));
  const table = h(
    "table",
    null,
    h("thead", null, h("tr", null, h("th", null, "Rule"), used.map((side) => h("th", null, SIDE_HEADINGS[sides.indexOf(side)])))),
    h("tbody", null, rules.toSorted(worstFirst).map((rule) => h("tr", null, h("th", { scope: "row" }, rule.rule), used.map((side) => count(rule, side))))),
  );
  return card("risk", "Risk", h("span.levels", null, byLevel), rules.length ? table : h("p.quiet", null, "No rule is tripped."), ownCompany(overview));
}

function deadlines(all, first) {
  const coming = all.filter(({ day }) => day >= today());
  const groups = [
    ["Coming", coming],
    ["Passed", all.filter(({ day }) => day && day < today()).reverse()],
    ["No date", all.filter(({ day }) => !day)],
  ];
  const [list, buttons] = [h("div"), []];
  const choice = (items, properties, ...children) => {
    const onclick = () => {
      for (const each of buttons) each.ariaPressed = String(each === button);
      fill(list, listed(items, deadlineLine, first, "None."));
    };
    const button = h("button", { ...properties, onclick }, children);
    buttons.push(button);
    return button;
  };
  const tabs = groups.map(([label, items]) => choice(items, null, `${label} ${figure(items.length)}`));
  const [year, month] = today().split("-").map(Number);
  const months = Array.from({ length: MONTHS }, (_, at) => new Date(Date.UTC(year, month - 1 + at)).toISOString());
  const falling = months.map((start) => coming.filter(({ day }) => day.startsWith(start.slice(0, 7))));
  const most = Math.max(1, ...falling.map((items) => items.length));
  const bars = months.map((start, at) => {
    const { length } = falling[at];
    const ariaLabel = `${dayInWords(start, { month: "long", year: "numeric" })}: ${counted(length, "deadline")}`;
    const name = dayInWords(start, { month: "short" }).slice(0, 3);
    return choice(falling[at], { ariaLabel, title: ariaLabel }, h("b", null, length > 0 && figure(length)), h("i", { style: { "--share": length / most } }), h("span", null, name[0], h("span.wide", null, name.slice(1))));
  });
  tabs[0].click();
  return card("deadlines", "Deadlines", h("span.switch", null, tabs), h("p.quiet", null, `As of ${dayInWords(today())}`), h("div.months", null, bars), list);
}

function deadlineLine({ file, name, about, what, day, how, doubt, inputs }) {
  return h(
    "a.line.due",
    { href: addressOf({ file, cell: inputs.find(columnOf) }), title: [how, doubt].filter(Boolean).join(". ") },
    h("span.when", null, h("b", null, day ? dayInWords(day, { day: "numeric", month: "short", year: "numeric" }) : "No date"), day && h(`small${daysLeft(day) >= 0 && daysLeft(day) <= 30 ? ".soon" : ""}`, null, whenInWords(day))),
    h("span", null, h("b", null, what, " ", doubt && badge("doubt")), h("small", null, [name, day ? about : doubt].filter(Boolean).join(" · "))),
  );
}

function troubles(files, first) {
  const line = ({ file, name, status, cause, advice }) =>
    h(
      "a.line",
      { href: addressOf({ file, cell: null }) },
      h("span", null, h("b", null, cause), h("small", null, name), advice && h("small", null, advice)),
      status === "failed" ? badge("failed") : h("span.badge.doubt", null, "Partly read"),
    );
  const byCause = files.toSorted((a, b) => a.status.localeCompare(b.status) || a.cause.localeCompare(b.cause));
  return card("troubles", "Files that failed or were partly read", null, listed(byCause, line, first, "Every file was read in full."));
}

function runs(latest) {
  const line = ({ folder, schema, model, outcome, reason, when, documents }) =>
    h(
      "div.line",
      null,
      h("span", null, h("b.path", null, folder), h("small", null, [momentInWords(when), counted(documents, "file"), schema.replaceAll("_", " "), model].join(" · ")), reason && h("small", null, reason)),
      h(`span.badge.${outcome === "finished" ? "checked" : outcome === "running" ? "amended" : "doubt"}`, null, outcome[0].toUpperCase() + outcome.slice(1)),
    );
  return card("runs", "Latest runs", null, listed(latest, line, FIRST, "None yet."));
}
