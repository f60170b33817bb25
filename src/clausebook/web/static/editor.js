// The form in which a value is typed. The server reads what is typed, in any usual spelling.
import { fill, h, labelled } from "./dom.js";

const EXAMPLES = { date: "3 March 2026", duration: "90 days", money: "USD 12,500", number: "30", list: "One; another" };
const LONG = 60;

function typed(form, value, text) {
  if (value === null || value === undefined) return "";
  if (form.kind === "choice") return JSON.stringify(value);
  if (text && ["date", "duration", "money"].includes(form.kind)) return text;
  return typeof value === "string" ? value : JSON.stringify(value);
}

function control(form, value, text, suggestions) {
  const given = typed(form, value, text);
  if (form.kind === "choice") {
    const options = form.options.map(([each, label]) => h("option", { value: JSON.stringify(each), selected: JSON.stringify(each) === given }, label));
    return h("select", null, h("option", { value: "" }, "Choose…"), options);
  }
  if (given.length > LONG || form.name === "text") return h("textarea", { rows: 3, value: given });
  const placeholder = EXAMPLES[form.kind] && `Such as ${EXAMPLES[form.kind]}`;
  return h("input", { value: given, placeholder, autocomplete: "off", list: suggestions ? "suggestions" : null });
}

/** `save` is given the value, a note and the selected words. If it throws, all that was typed stays. */
export function editor({ form, fact, parties, isParty, note: noted, save, cancel }) {
  const members = form.kind === "object" ? form.members : null;
  const inputs = members
    ? members.map((member) => control(member, fact?.value?.[member.name], null, member.name === "party"))
    : [control(form, fact?.value, fact?.text, isParty)];
  const note = h("input", { value: noted, placeholder: "Why (optional)", autocomplete: "off" });
  const [quoted, problem] = [h("div"), h("p.problem", { role: "alert" })];
  const button = h("button.primary", { type: "submit" }, "Save");
  let selection = null;

  async function onsubmit(event) {
    event.preventDefault();
    if (button.disabled) return;
    const value = members ? Object.fromEntries(members.map(({ name }, at) => [name, inputs[at].value])) : inputs[0].value;
    button.disabled = true;
    try {
      await save({ value, note: note.value, selection });
    } catch (error) {
      fill(problem, error.message);
      inputs[0].focus();
    }
    button.disabled = false;
  }

  function onkeydown(event) {
    if (event.key === "Escape") event.stopPropagation(), cancel();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("textarea, select")) return;
    event.preventDefault();
    element.requestSubmit();
  }

  const element = h(
    "form.editor",
    { onsubmit, onkeydown },
    h("div.fields", null, inputs.map((input, at) => labelled(members?.[at].heading ?? "The right value", input)), labelled("Note", note)),
    h("datalist", { id: "suggestions" }, parties.map((name) => h("option", { value: name }))),
    quoted,
    problem,
    h("div.buttons", null, button, h("button", { onclick: cancel }, "Cancel"), h("small.wide", null, "Or select the right words in the contract.")),
  );

  function focus() {
    inputs[0].focus();
    inputs[0].select?.();
  }

  /** Takes words that were selected as the quote, and the value that was read from them, if any. */
  function take(words, read) {
    selection = words;
    fill(quoted, h("blockquote.brief", null, words.words));
    const at = members ? ["text", "name"].map((name) => members.findIndex((each) => each.name === name)).find((found) => found >= 0) : undefined;
    if (at !== undefined) inputs[at].value = words.words;
    else if (read && members) members.forEach((member, place) => member.name in read.value && (inputs[place].value = typed(member, read.value[member.name])));
    else if (read) inputs[0].value = typed(form, read.value, read.text);
  }
  return { element, focus, take };
}
