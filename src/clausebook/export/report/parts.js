// What the other scripts share. They are joined into one module, in the order that __init__.py gives.
const { today, fields, contracts, deadlines } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const STATES = {
  found: ["found", "The quote states it."],
  derived: ["derived", "Computed or judged from the text."],
  checked: ["checked", "A person gave or confirmed it."],
  low_confidence: ["low confidence", "It is in the record, and worth a look."],
  not_stated: ["not stated", "The whole contract was read, or a person said so."],
  not_found: ["not found", "Nothing was found. The contract may still say it."],
  blank: ["blank", "The form leaves this unfilled."],
  redacted: ["redacted", "The contract states it, and this copy hides it."],
  conflicting: ["conflicting", "There is more than one reading, so none is in the record."],
  unverified: ["unverified", "No quote supports it, so it is not in the record."],
  failed: ["failed", "It could not be read. That says nothing of what the contract states."],
  pending: ["pending", "No run has finished this file."],
  done: ["done"],
  needs_review: ["needs review"],
  stale: ["stale"],
  doubtful: ["check"],
};

/** Strings among the children become text nodes, so nothing from a contract is ever parsed as HTML. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function badge(state) {
  const [label, title = ""] = STATES[state];
  return make("span", { className: `badge ${state}`, title }, label);
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** A group of buttons is one stop for Tab; arrow keys move inside it. */
function fill(group, children) {
  group.replaceChildren(...children);
  const buttons = [...group.querySelectorAll("button")];
  buttons.forEach((button, index) => (button.tabIndex = index ? -1 : 0));
  group.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    const next = step && buttons[buttons.indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
    next.focus();
  };
}
