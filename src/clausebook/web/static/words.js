// Words for states, counts and days.
import { h, icon } from "./dom.js";
import { session } from "./session.js";

export const LOOKS = {
  guess: ["Guess", "It is in the record, with low confidence. It is worth a look."],
  doubt: ["In doubt", "The readings conflict, or no quote supports it. It is kept out of the record."],
  checked: ["Checked", "A person gave or accepted it."],
  not_stated: ["Not stated", "The whole contract was read, or a person said so."],
  not_found: ["Not found", "Nothing was found. The contract may still say it."],
  blank: ["Left blank", "The form leaves this unfilled."],
  redacted: ["Redacted", "The contract states it, and this copy hides it."],
  failed: ["Failed", "It could not be read. That says nothing of what the contract states."],
  pending: ["Not read yet", "No run has read this yet."],
  derived: ["Worked out", "It was worked out or judged from the text."],
  found: ["Stated", "The quote states it."],
};

export function badge(look) {
  const [label, title] = LOOKS[look];
  const sign = { checked: "check", failed: "close", doubt: "warning" }[look];
  return h(`span.badge.${look}`, { title }, sign && icon(sign), label);
}

const LEVELS = ["low", "medium", "high"];
export const level = (text) =>
  h(`span.level.${LEVELS.find((each) => each === text.toLowerCase()) ?? ""}`, null, text[0].toUpperCase() + text.slice(1));

export const figure = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

const DAY = 86_400_000;
export const dayNumber = (iso) => Date.parse(iso) / DAY;
export const dayInWords = (iso, parts = { day: "numeric", month: "long", year: "numeric" }) =>
  new Date(iso).toLocaleDateString("en-GB", { timeZone: "UTC", ...parts });
export const momentInWords = (iso) => new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** The reader's own day, unless a report was written for another. */
export function today() {
  if (session.about.fixedDay) return session.about.today;
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const daysLeft = (iso) => dayNumber(iso) - dayNumber(today());

export function whenInWords(iso) {
  const left = daysLeft(iso);
  return left === 0 ? "today" : left > 0 ? `in ${counted(left, "day")}` : `${counted(-left, "day")} ago`;
}

export const folded = (text) => text.normalize("NFKC").toLowerCase();
