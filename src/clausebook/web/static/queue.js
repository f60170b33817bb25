// Going from doubt to doubt, or through the examples that one column asks for. The panel shows each.
import { go, screenAddress, view } from "./address.js";
import { byId, fill, h, icon, isTyping, latestOnly } from "./dom.js";
import { accuracyLine, learnedInWords } from "./own_columns.js";
import { columnOf, on, session } from "./session.js";
import { figure } from "./words.js";

const PROBLEMS = {
  conflicting: "Readings conflict",
  unverified: "No quote supports it",
  failed: "Failed",
  no_record: "A required value is missing",
  unread_pages: "Pages were not read",
  low_confidence: "Guess",
  no_duties: "No duty was found",
  guess: "Guess",
  base: "What does it amend?",
  in_force: "Changed by an amendment",
  family: "An amendment is missing",
  example: "Least sure",
};
const KEYS = [["A", "accept"], ["E", "edit"], ["N", "not stated"], ["M", "note"], ["U", "undo"], ["J", "next"], ["K", "back"]];

export function queueScreen() {
  const [head, teaching, list, end] = [h("div.head"), h("div.teaching"), h("ol.stops"), h("div.empty")];
  const keys = h("footer.keys", null, KEYS.map(([key, does]) => h("span", null, h("kbd", null, key), does)));
  const element = h("div.queue", null, head, teaching, list, end, keys);
  const load = latestOnly((key) => session.source.queue(key));
  let [stops, total, teach, changed] = [[], 0, undefined, null];
  const isOpen = (stop) => stop.file === view.file && stop.key === view.cell;

  async function draw(entered) {
    if (entered || teach !== view.teach) {
      [teach, changed] = [view.teach, null];
      stops = [];
      for (const part of [head, list]) fill(part);
      fill(end, h("p", null, "Finding what to ask first…"));
      drawTeaching();
      await restart();
    } else if (head.hasChildNodes()) drawList();
  }

  async function restart() {
    const answer = await load(teach);
    if (!answer || !element.isConnected) return;
    ({ stops, total } = answer);
    open(stops.find(isOpen) ?? stops[0]);
  }

  function open(stop) {
    go({ file: stop?.file ?? null, cell: stop?.key ?? null }, { replace: true });
    drawList();
    byId("panel").focus();
  }

  function drawList() {
    const done = stops.filter((stop) => stop.done).length;
    fill(
      head,
      h("h2", null, teach ? `Teach ${columnOf(teach)?.heading ?? ""}` : "To review"),
      h("span.quiet", { id: "left" }, total > 0 && `${figure(done)} of ${figure(total)} done`),
      total > 0 && h("progress", { value: done / total, ariaLabel: "Reviewed so far" }),
    );
    fill(list, stops.map(line));
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    const back = h("a.button", { href: screenAddress("contracts") }, "Back to the table");
    const more = teach && total > 0 && h("button.primary", { onclick: restart }, "Ask me more");
    const said = teach ? "Those examples are done." : "Nothing is in doubt.";
    fill(end, done === total && !view.file && [icon("check"), h("p", null, said), h("div.buttons", null, more, back)]);
  }

  const line = (stop) =>
    h(
      `li${stop.done ? ".done" : ""}`,
      { ariaCurrent: isOpen(stop) ? "true" : null, onclick: () => open(stop) },
      h("b", null, stop.done && icon("check"), teach ? stop.name : (columnOf(stop.key)?.heading ?? "The whole file")),
      !teach && h("span", null, stop.name),
      h("small", null, PROBLEMS[stop.problem] ?? stop.problem),
    );

  function drawTeaching() {
    fill(
      teaching,
      teach && [
        h("p.quiet", null, "These would teach it most. Accept each, or select the right words on the page."),
        accuracyLine(teach),
        changed !== null && h("p", { id: "learned" }, `So far, your answers have ${learnedInWords(changed)}.`),
      ],
    );
  }

  on("settled", ({ file, key, isSettled }) => {
    const at = stops.findIndex((stop) => stop.file === file && stop.key === key);
    if (!element.isConnected || at < 0) return;
    stops[at].done = isSettled;
    if (!isSettled) return open(stops[at]);
    const next = [...stops.slice(at), ...stops.slice(0, at)].find((stop) => !stop.done);
    // An answer can settle other doubts or raise new ones, so the end of the list is checked afresh.
    if (next || teach) open(next);
    else restart();
  });
  on("run ended", ({ learned }) => {
    if (!element.isConnected || !teach) return;
    if (teach in learned) changed = (changed ?? 0) + learned[teach];
    drawTeaching();
  });
  addEventListener("keydown", (event) => {
    const step = { j: 1, s: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 }[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    if (!step || !element.isConnected || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    open(stops.at((stops.findIndex(isOpen) + step) % stops.length));
  });
  return { element, draw };
}
