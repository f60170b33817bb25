// A whole file in the panel: its family, its deadlines and its terms.
import { addressOf } from "./address.js";
import { debounced, fill, h, labelled, latestOnly } from "./dom.js";
import { deadlineSummary } from "./facts.js";
import { dialog } from "./overlays.js";
import { NAME, session } from "./session.js";
import { badge, counted, level } from "./words.js";

const fileLink = ({ id, name }) => h("a", { href: addressOf({ file: id, cell: null }) }, name);

export function fileView(firstFile, host) {
  const element = h("section.evidence");
  let file;

  function update(latest) {
    file = latest;
    const dates = h("div");
    const terms = session.about.columns.filter(({ key, shown }) => shown && file.cells[key]?.facts.length);
    fill(
      element,
      h("div.summary", null, file.status === "failed" && badge("failed"), file.standing && h("span.standing", { "data-standing": file.standing }, file.standing)),
      file.remarks.map((said) => h("p.remark", null, said)),
      file.readable && family(),
      dates,
      terms.length > 0 && [h("h4", null, file.base ? "What this file says" : "Terms in force"), terms.map(term)],
      h("p.place.path", null, file.path),
    );
    host.point(null);
    session.source.deadlines(file.id).then((all) => fill(dates, all.length > 0 && [h("h4", null, "Deadlines"), all.map((each) => h("div.deadline", null, deadlineSummary(each)))]));
  }

  function term({ key, heading }) {
    const { facts } = file.cells[key];
    const texts = facts.filter((fact) => fact.text && fact.look !== "doubt").map((fact) => fact.text);
    const said = texts.length > 1 && texts.join().length > 140 ? counted(texts.length, "item") : texts.join("; ");
    const marked = facts.find((fact) => !["found", "derived"].includes(fact.look));
    const value = said && key === "risk_level" ? level(said) : said;
    return h("a.input", { href: addressOf({ file: file.id, cell: key }) }, h("span.quiet", null, heading), h("span", null, value, " ", marked && badge(marked.look)));
  }

  function family() {
    const amendment = (each) => h("p", null, each.applied ? "Amended by " : "Possibly amended by ", fileLink(each), each.since && `, from ${each.since}`);
    const button = (label, onclick, selector = "button") => h(selector, { onclick }, h("span", null, label));
    const change = (edit) => () => host.saveFamily({ seen: file.baseSeen, ...edit });
    return [
      file.base && h("p", null, "Amends ", fileLink(file.base)),
      file.baseReason && h(file.base ? "p.reason" : "p.remark", null, file.baseReason),
      file.amendments.map(amendment),
      file.endedOn && h("p", null, `Recorded as ended on ${file.endedOn}.`),
      session.source.canEdit &&
        h(
          "div.buttons",
          null,
          file.likelyBases.map(({ id, name }, at) => button([`It amends ${name}`, h("kbd", { ariaHidden: "true" }, at + 1)], change({ action: "link", base: id }), "button.primary")),
          button(file.base ? "Change what it amends…" : "It amends…", chooseBase),
          (file.base || file.baseReason) && !(file.linkedBy && !file.base) && button("It amends nothing", change({ action: "link", base: null })),
          file.linkedBy && button("Undo the link", change({ action: "undo_link" })),
          !file.base && (file.endedOn === null ? button("It was ended…", chooseEnd) : button("Undo the ending", change({ action: "undo_end" }))),
        ),
    ];
  }

  function chooseBase() {
    const [list, note] = [h("div.choices.tall"), h("input")];
    const load = latestOnly((search) => session.source.table({ search }));
    async function show() {
      const rows = (await load(search.value))?.rows.filter(({ id }) => id !== file.id);
      const choice = ({ id, cells }) =>
        h("label.item", null, h("input", { type: "radio", name: "base", value: id, required: true }), h("span", null, cells[NAME].text, h("small", null, cells.parties?.text)));
      if (rows) fill(list, rows.map(choice));
    }
    const search = h("input", { type: "search", placeholder: "A name, a party or any other words", oninput: debounced(show, 160) });
    const seen = file.baseSeen;
    function submit() {
      const base = list.querySelector(":checked")?.value;
      if (!base) throw new Error("Choose a contract.");
      return host.saveFamily({ action: "link", base, seen, note: note.value });
    }
    dialog({ title: `What does ${file.name} amend?`, body: h("div.fields", null, labelled("Find the contract", search), list, labelled("Note", note)), action: "Link", submit });
    show();
  }

  function chooseEnd() {
    const [day, note] = [h("input", { type: "date", required: true }), h("input")];
    const body = h("div.fields", null, labelled("Its last day in force", day, "It has no deadline after this day."), labelled("Note", note));
    dialog({ title: `Record that ${file.name} was ended`, body, action: "Save", submit: () => host.saveFamily({ action: "end", day: day.value, note: note.value }) });
  }

  function press(name) {
    if (!session.source.canEdit || !file.readable) return false;
    const likely = file.likelyBases[name === "a" && file.likelyBases.length === 1 ? 0 : name - 1];
    const base = likely ? likely.id : name === "n" && file.baseReason ? null : undefined;
    if (base !== undefined) host.saveFamily({ action: "link", base, seen: file.baseSeen });
    else if (name === "e") chooseBase();
    return base !== undefined || name === "e";
  }

  update(firstFile);
  return { element, update, press, select() {}, isEditing: () => false };
}
