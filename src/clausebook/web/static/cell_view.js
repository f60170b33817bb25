// One cell in the panel: its facts, what they were worked out from, and what a person can do to them.
import { view } from "./address.js";
import { fill, h, icon } from "./dom.js";
import { editor } from "./editor.js";
import { deadlineSummary, factDetail, factSummary, historyOf, isInDoubt, placeOf } from "./facts.js";
import { toast } from "./overlays.js";
import { ownCompanyButton } from "./own_company.js";
import { columnOf, session } from "./session.js";
import { LOOKS, badge, folded } from "./words.js";

const DATED = ["effective_date", "expiry_date", "term", "renewal_term", "notice_period"];

/** `host` shows a fact's place in the contract, saves an edit, and has the line under the contract for offers. */
export function cellView(firstFile, key, host) {
  const column = columnOf(key);
  const isList = column.form.kind === "list";
  const form = column.form.item ?? column.form;
  const element = h("section.evidence");
  const note = h("input.note", { hidden: true, ariaLabel: "Note", placeholder: "A note to go with your next answer" });
  note.onkeydown = (event) => ["Enter", "Escape"].includes(event.key) && !event.isComposing && (event.preventDefault(), host.focus());
  const dates = h("div");
  let [file, cell, open, editing, offered] = [null, null, 0, null, 0];
  const hasValue = (fact) => Boolean(fact?.text);
  const isItem = (fact) => isList && fact?.pointer.split("/").length > 2;
  const parties = () => file.cells.parties?.facts.filter(hasValue).map(({ value }) => value.name ?? value) ?? [];

  function update(latest) {
    const was = cell?.facts[open];
    [file, cell] = [latest, latest.cells[key]];
    const words = folded(view.search).split(/\s+/).filter(Boolean);
    const isSought = (fact) => words.some((word) => folded(`${fact.text} ${fact.quote}`).includes(word));
    const isSame = (fact) => fact.text === was?.text && fact.party === was.party;
    const order = view.screen === "review" ? [(fact) => isSame(fact) && isInDoubt(fact), isInDoubt, isSame] : [isSame, isSought, isInDoubt];
    open = order.map((test) => cell.facts.findIndex(test)).find((at) => at >= 0) ?? 0;
    // The item that is being edited may have moved, or gone.
    if (editing?.fact && isList) editing.fact = cell.facts.find(isSame);
    draw();
    host.point(cell.facts[open]);
    if (DATED.includes(key)) session.source.deadlines(file.id).then(drawDeadlines);
  }

  function draw() {
    const inputs = cell.inputs.filter((name) => file.cells[name]);
    fill(
      element,
      h("h3", { title: column.about }, column.heading, cell.amended && h("span.badge.amended", null, "Amended")),
      column.own && h("p.quiet", null, column.about),
      cell.facts.length ? h(`div.facts${cell.facts.length > 1 ? ".several" : ""}`, null, cards()) : unread(),
      editing && !editing.fact ? h("article.open", null, editing.element) : wholeButtons(),
      note,
      inputs.length > 0 && [h("h4", null, "Worked out from"), inputs.map(inputLines)],
      cell.signed.length > 0 && [h("h4", null, "As signed"), cell.signed.map((fact) => inputLine(column.heading, fact))],
      dates,
      historyOf(cell.history),
    );
    element.querySelector(".several .open")?.scrollIntoView({ block: "nearest" });
  }

  function unread() {
    const look = file.status === "failed" ? "failed" : "pending";
    return h("article.open", null, badge(look), (file.remarks.length ? file.remarks : [LOOKS[look][1]]).map((said) => h("p", null, said)));
  }

  /** Duties are shown under the party that they bind. */
  const shownOrder = () => [...Map.groupBy(cell.facts, (fact) => fact.party ?? "")];

  function cards() {
    return shownOrder().map(([party, facts]) => [party && h("h4", null, party), facts.map(card)]);
  }

  function card(fact) {
    const at = cell.facts.indexOf(fact);
    const rival = !isList && cell.facts.length > 1 && session.source.canEdit && h("kbd", null, at + 1);
    if (at !== open) {
      const onkeydown = (event) => event.key === "Enter" && choose(at);
      return h("article", { tabIndex: 0, role: "button", onclick: () => choose(at), onkeydown }, rival, factSummary(fact, key));
    }
    const isEdited = editing && editing.fact && (!isList || editing.fact === fact);
    return h("article.open", null, rival, factSummary(fact, key), factDetail(fact, file), isEdited ? editing.element : buttons(fact));
  }

  function choose(at) {
    if (!cell.facts[at]) return;
    [open, editing] = [at, null];
    draw();
    host.point(cell.facts[at]);
    if (document.activeElement === document.body) host.focus();
  }

  function inputLines(name) {
    return file.cells[name].facts.map((fact) => inputLine(columnOf(name).heading, fact));
  }

  function inputLine(heading, fact) {
    const said = [h("span.quiet", null, heading), h("b", null, fact.text || LOOKS[fact.look][0]), h("small", null, placeOf(fact, file))];
    if (session.source.canEdit) return h("button.input", { onclick: () => host.point(fact), disabled: !fact.quote }, said);
    return h("details.input", null, h("summary", null, said), factDetail(fact, file));
  }

  function drawDeadlines(deadlines) {
    const own = deadlines.filter(({ inputs }) => inputs.includes(key));
    const one = (deadline) => h("div.deadline", null, deadlineSummary(deadline), deadline.inputs.filter((name) => file.cells[name]).map(inputLines));
    fill(dates, own.length > 0 && [h("h4", null, "Deadlines that follow from it"), own.map(one)]);
  }

  const button = (selector, label, letter, onclick) => h(selector, { onclick, "aria-keyshortcuts": letter }, label, letter && h("kbd", { ariaHidden: "true" }, letter));

  const noteButton = () => button("button.plain", "Note", "M", showNote);

  function showNote() {
    note.hidden = false;
    note.focus();
  }

  function buttons(fact) {
    if (!session.source.canEdit) return null;
    const name = key === "parties" && hasValue(fact) && (fact.value.name ?? fact.value);
    return h(
      "div.buttons",
      null,
      canAccept(fact) && button("button.primary", [icon("check"), "Accept"], "A", accept),
      button("button", "Edit", "E", () => edit()),
      canClear(fact) && button("button", isItem(fact) ? "Remove" : "Not stated", "N", clear),
      cell.undo && button("button", "Undo", "U", undo),
      noteButton(),
      name && ownCompanyButton(name, "This is us"),
      key === "party_b" && !fact.checked && isInDoubt(fact) && parties().map((each) => ownCompanyButton(each, `We are ${each}`)),
    );
  }

  function wholeButtons() {
    if (!session.source.canEdit || !isList || !cell.facts.some(hasValue)) return null;
    const canAcceptAll = cell.facts.length > 1 && cell.facts.some((fact) => !fact.checked);
    return h(
      "div.buttons",
      null,
      h("button.plain", { onclick: () => edit(true) }, icon("plus"), "Add one"),
      canAcceptAll && h("button.plain", { onclick: () => act({ action: "accept" }) }, icon("check"), "Accept all"),
    );
  }

  const canAccept = (fact) => fact && !fact.checked && fact.look !== "failed" && (hasValue(fact) || fact.look !== "doubt");
  const canClear = (fact) => fact && !(fact.checked && fact.look === "not_stated");
  /** With no item, that of a new one. The server takes the field from the key, so "-" may stand for its name. */
  const pointerOf = (fact) => (isList && !isItem(fact) ? `/-/${cell.facts.filter((each) => each.pointer.split("/").length === 3).length}` : (fact?.pointer ?? ""));
  const save = (edit) => host.save({ key, seen: cell.seen, note: note.value, ...edit }).then(() => Object.assign(note, { value: "", hidden: true }));
  const act = (edit) => save(edit).catch((error) => toast(error.message, { isProblem: true }));

  function accept() {
    const fact = cell.facts[open];
    if (!canAccept(fact)) return;
    const hasRivals = cell.facts.some((other) => other !== fact && other.pointer === fact.pointer);
    const quote = fact.quote && { file: fact.source.id, page: fact.page, words: fact.quote };
    act(hasRivals && hasValue(fact) ? { action: "correct", pointer: fact.pointer, value: JSON.stringify(fact.value), selection: quote } : { action: "accept", pointer: fact.pointer });
  }

  const clear = () => canClear(cell.facts[open]) && act({ action: "not_stated", pointer: isItem(cell.facts[open]) ? cell.facts[open].pointer : "" });
  const undo = () => act({ action: "undo" });

  function edit(isNew = false) {
    if (!cell.facts.length) return;
    const fact = isNew || (isList && !isItem(cell.facts[open])) ? null : cell.facts[open];
    const cancel = () => ((editing = null), draw(), host.focus());
    const isMember = fact && fact.pointer.split("/").length > (isList ? 3 : 2);
    const shape = (isMember && form.members?.find(({ name }) => fact.pointer.endsWith(`/${name}`))) || (isMember ? { kind: "text" } : form);
    async function submit(given) {
      await save({ action: "correct", pointer: pointerOf(editing.fact), ...given });
      if (editing) cancel();
    }
    const made = fact?.level ? riskEditor(fact, cancel) : editor({ form: shape, fact, parties: parties(), isParty: key === "party_b", note: note.value, save: submit, cancel });
    editing = { ...made, fact };
    draw();
    editing.focus();
  }

  /** A risk's severity follows from whom it works against, so the two are set one at a time. */
  function riskEditor(fact, cancel) {
    const choice = (label, member, options) => {
      const set = (value) => act({ action: "correct", pointer: `${fact.pointer}/${member}`, value }).then(cancel);
      return h("div.buttons", { role: "group", ariaLabel: label }, h("span.quiet", null, label), options.map(([value, said]) => h("button", { ariaPressed: String(value === fact.level), onclick: () => set(value) }, h("span", null, said))));
    };
    const form = h(
      "div.editor",
      { onkeydown: (event) => event.key === "Escape" && (event.stopPropagation(), cancel()) },
      choice("Severity", "severity", [["low", "Low"], ["medium", "Medium"], ["high", "High"]]),
      !cell.amended && choice("Works against", "against", [...parties().map((name) => [name, name]), ["each party", "Both sides"]]),
      h("div.buttons", null, h("button", { onclick: cancel }, "Cancel"), noteButton()),
    );
    return { element: form, focus: () => form.querySelector("button").focus(), take() {} };
  }

  /** Offers the values that some selected words state. */
  async function select(words) {
    const turn = ++offered;
    if (!words || !cell.facts.length) return fill(host.offer);
    const fact = cell.facts[open];
    const found = await session.source.read({ key, pointer: isList ? "/-/0" : "", selection: words }).catch((error) => error);
    if (turn !== offered) return;
    if (found instanceof Error) return fill(host.offer, h("span", null, found.message));
    if (editing && found.length < 2) return editing.take(words, found[0]), fill(host.offer);
    const use = (read, isNew) => () => {
      fill(host.offer);
      if (read && !editing && form.kind !== "object") {
        return act({ action: "correct", pointer: isList ? pointerOf(isNew ? null : fact) : "", value: JSON.stringify(read.value), selection: words });
      }
      if (!editing) edit(isNew);
      editing.take(words, read);
    };
    const offers = (found.length ? found : [null]).slice(0, 4).map((read) => [
      (!isList || (isItem(fact) && !fact.level)) && h("button.primary", { onclick: use(read, false) }, h("span", null, read ? `Use ${read.text}` : "Use as the quote")),
      isList && !editing && h("button", { onclick: use(read, true) }, "Add as a new one"),
    ]);
    const missed = !found.length && { date: "No date", duration: "No length of time", money: "No sum", number: "No number" }[form.kind];
    fill(host.offer, h("span", null, missed ? `${missed} was found in those words.` : `${column.heading}:`), offers);
  }

  function step(by) {
    const facts = shownOrder().flatMap(([, each]) => each);
    choose(cell.facts.indexOf(facts[facts.indexOf(cell.facts[open]) + by]));
  }

  /** Whether the key meant anything here. */
  function press(name) {
    const moves = { ArrowDown: () => step(1), ArrowUp: () => step(-1) };
    const edits = { a: accept, e: () => edit(), n: clear, m: showNote, ...(cell.undo && { u: undo }), ...(/^[1-9]$/.test(name) && { [name]: () => choose(name - 1) }) };
    const action = { ...(cell.facts.length > 1 && moves), ...(session.source.canEdit && !editing && edits) }[name];
    action?.();
    return Boolean(action);
  }

  update(firstFile);
  return { element, update, press, select, isEditing: () => Boolean(editing) };
}
