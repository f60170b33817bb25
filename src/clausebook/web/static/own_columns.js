// A column of one's own: adding it, hearing how well it is read, and removing it.
import { screenAddress } from "./address.js";
import { byId, fill, h, iconButton, labelled } from "./dom.js";
import { dialog, toast } from "./overlays.js";
import { estimateBox, startAfterEstimate, watchRun } from "./runs.js";
import { catchUp, columnOf, emit, on, session } from "./session.js";
import { counted } from "./words.js";

const TYPES = {
  text: "Short text or a name",
  yes_no: "Yes or no",
  number: "Number or percentage",
  money: "Sum of money",
  date: "Date",
  duration: "Length of time",
  choice: "One of several choices",
  clause: "A clause, word for word",
  list: "A list of texts",
};
const ENOUGH_EXAMPLES = 10;
let justAdded = null;

export function addColumn() {
  const name = h("input", { required: true, maxLength: 60, placeholder: "Payment days" });
  const question = h("textarea", { required: true, rows: 3, placeholder: "How many days does the customer have to pay an invoice?" });
  const type = h("select", null, Object.entries(TYPES).map(([value, label]) => h("option", { value }, label)));
  const options = h("input", { placeholder: "office, retail, storage" });
  const choices = Object.assign(labelled("Choices", options, "With commas between them."), { hidden: true });
  const estimate = h("div");
  const { model, addedFile } = session.about;
  const action = model === "offline" ? "Add the column" : "Show the estimate";
  let submitButton;
  const oninput = () => {
    choices.hidden = type.value !== "choice";
    fill(estimate);
    if (submitButton) fill(submitButton, action);
  };
  const reader = model === "offline" ? "It is read on this machine, at no cost, and learns from your corrections." : `It is read by ${model}.`;
  const body = h(
    "div.fields",
    { oninput },
    labelled("Name", name),
    labelled("Question", question, "Ask for one thing, in the words and the language of your contracts."),
    labelled("Type of answer", type),
    choices,
    h("p.quiet", null, `${reader} It is saved as a schema, `, h("span.hint", { title: addedFile }, "in the workspace"), ", and each later run fills it in."),
    estimate,
  );
  async function submit(button) {
    submitButton = button;
    const asked = { name: name.value, question: question.value, type: type.value, options: options.value };
    const answer = await session.source.addColumn({ ...asked, confirmed: estimate.hasChildNodes() });
    if (answer.estimate) {
      fill(estimate, estimateBox(answer.estimate));
      fill(button, "Add the column");
      return false;
    }
    emit("column added", (justAdded = answer.key));
    watchRun();
  }
  dialog({ title: "Ask a new question", body, action, submit });
}

export function accuracyLine(key) {
  const line = h("p.accuracy", null, "Estimating its accuracy…");
  session.source.accuracy(key).then(
    ({ examples, right, note }) => {
      if (right === null) return fill(line, h("b", null, "No estimate of accuracy yet. "), `${counted(examples, "example")}${note ? `: ${note}` : ""}.`);
      const rough = examples < ENOUGH_EXAMPLES ? " That is too few to rely on." : "";
      const how = `It reads ${right} of ${counted(examples, "example")} rightly when each is left out in turn.${rough}`;
      fill(line, h("b", null, `Estimated accuracy ${Math.round((100 * right) / examples)}%. `), how);
    },
    (error) => fill(line, error.message),
  );
  return line;
}

export function ownColumnItems({ key, heading, about }, close) {
  const remove = () =>
    dialog({
      title: `Remove ${heading}?`,
      body: h("p", null, "Its question leaves the schema file. Your corrections are kept, in case you add it again."),
      action: "Remove",
      submit: () => startAfterEstimate(`Remove ${heading}`, (confirmed) => session.source.removeColumn(key, confirmed)).then(catchUp),
    });
  return [
    h("div.about", null, h("p", null, about), accuracyLine(key)),
    h("a.item", { href: screenAddress("review", { teach: key }), onclick: close }, "Teach it with examples"),
    session.about.added.includes(key) && h("button.item", { onclick: () => (close(), remove()) }, "Remove this column"),
  ];
}

export const learnedInWords = (changed) => (changed ? `changed ${counted(changed, "other row")}` : "changed no other row");

on("run ended", ({ learned, problem }) => {
  const said = Object.entries(learned).filter(([key]) => columnOf(key));
  if (said.length && !problem) {
    toast(said.map(([key, changed]) => `${columnOf(key).heading}: your answers ${learnedInWords(changed)}.`).join(" "));
  }
  const column = columnOf(justAdded);
  if (!column) return;
  justAdded = null;
  const dismiss = () => fill(byId("notices"));
  fill(
    byId("notices"),
    h(
      "p.notice",
      null,
      h("span", null, h("b", null, column.heading), problem ? " is partly filled in." : " is filled in.", " Treat it as a draft until you have checked a few rows."),
      h("a.button.primary", { href: screenAddress("review", { teach: column.key }), onclick: dismiss }, "Check a few examples"),
      iconButton("close", "Dismiss", dismiss),
    ),
  );
});
