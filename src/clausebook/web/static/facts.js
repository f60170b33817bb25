// Showing a fact, a deadline and a cell's history.
import { h } from "./dom.js";
import { session } from "./session.js";
import { LOOKS, badge, dayInWords, level, momentInWords, whenInWords } from "./words.js";

export const isInDoubt = (fact) => ["guess", "doubt", "failed"].includes(fact.look);

/** `file` is the one whose row is open. A fact from another of its family says so. */
export function placeOf(fact, file) {
  const parts = [fact.source.id !== file.id && fact.source.name, fact.page && `page ${fact.page}`, fact.clause && `clause ${fact.clause}`];
  return parts.filter(Boolean).join(", ").replace(/^(page|clause) /, (word) => word[0].toUpperCase() + word.slice(1));
}

function originOf({ checked, origin, confidence, look }) {
  if (checked || !origin || origin === "nobody") return "";
  const by = { offline: "Read offline", playbook: "By the playbook" }[origin] ?? `Read by ${origin}`;
  return confidence === null || look === "not_found" ? by : `${by}, confidence ${Math.round(100 * confidence)}%`;
}

/** What is shown of a fact whether it is the open one or not. */
export function factSummary(fact, key) {
  const marked = !["found", "derived"].includes(fact.look);
  return h(
    "div.summary",
    null,
    fact.level && level(fact.level),
    fact.text && (key === "risk_level" ? level(fact.text) : h(`span.value${fact.text.length > 70 || fact.labels ? ".long" : ""}`, { dir: "auto" }, fact.text)),
    fact.labels?.map((label) => h(`span.label${label === "Key" ? ".key" : ""}`, null, label)),
    marked && badge(fact.look),
    fact.checked && badge("checked"),
  );
}

export function factDetail(fact, file) {
  const reason = fact.reason || (fact.look !== "found" && !fact.about && LOOKS[fact.look][1]);
  const [before, after] = fact.around ?? [];
  // Beside the contract itself, words that the value only repeats are not shown again.
  const showsQuote = fact.quote && !(session.source.canEdit && fact.quote === fact.text);
  const source = [placeOf(fact, file), fact.since && `from ${fact.since}`, originOf(fact)];
  return [
    fact.about && h("p", null, fact.about),
    reason && h("p.reason", null, reason),
    showsQuote && h(`blockquote${fact.around ? "" : ".brief"}`, { dir: "auto" }, fact.around ? [before, h("mark", null, fact.quote), after] : fact.quote),
    h("p.place", null, source.filter(Boolean).join(" · ")),
  ];
}

export function deadlineSummary({ what, day, how, doubt }) {
  return [
    h("div.summary", null, h("b", null, `${what}: ${day ? dayInWords(day) : "no date"}`), day && h("span.quiet", null, whenInWords(day)), doubt && badge("doubt")),
    how && h("p", null, how.replace(/\.?$/, ".")),
    doubt && h("p.reason", null, doubt),
  ];
}

export function historyOf(entries) {
  const line = ({ when, what, old, new: now, note, undone }) =>
    h(
      `li${undone ? ".undone" : ""}`,
      null,
      h("span", null, old && old !== now && [h("s", null, old), " → "], h("b", null, now)),
      h("small", null, [what, momentInWords(when), undone && "undone"].filter(Boolean).join(" · ")),
      note && h("q", null, note),
    );
  return entries.length > 0 && h("details.history", null, h("summary", null, `History (${entries.length})`), h("ol", null, entries.map(line)));
}
