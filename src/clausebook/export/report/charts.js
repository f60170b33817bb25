// Above the table: risk, deadlines, and the files that failed.
const MONTHS = 24;
const MOST_LISTED = 200;
const KINDS = ["notice", "renewal", "expiry"];

/** The bar that is pressed filters the table. */
let chosenBar = null;

function bar(label, count, most, shade, test) {
  const length = make("i", { className: shade });
  length.style.width = `${(100 * count) / (most || 1)}%`;
  const button = make(
    "button",
    { className: "bar", ariaPressed: "false", title: label },
    make("span", {}, label),
    make("span", {}, length),
    make("b", {}, count.toLocaleString("en")),
  );
  button.onclick = () => chooseBar(chosenBar?.button === button ? null : { button, test });
  return button;
}

function chooseBar(chosen) {
  if (chosenBar) chosenBar.button.ariaPressed = "false";
  chosenBar = chosen;
  if (chosen) chosen.button.ariaPressed = "true";
  applyFilters();
}

function drawRisk() {
  byId("risk").hidden = !fields.some((field) => ["risk_level", "risks"].includes(field.name));
  const levels = tally(contracts.map((contract) => contract.level));
  const most = Math.max(0, ...levels.values());
  const shown = ["high", "medium", "low", "unknown"].filter((level) => level !== "unknown" || levels.has(level));
  fill(
    byId("levels"),
    shown.map((level) => bar(level, levels.get(level) ?? 0, most, level, (contract) => contract.level === level)),
  );
  const found = ruleBars("rules");
  const noneFound = ruleBars("noneFound");
  fill(byId("rules"), [
    ...(found.length ? found : [make("p", { className: "quiet" }, "None.")]),
    ...(noneFound.length ? [make("h3", {}, "None found"), ...noneFound] : []),
  ]);
}

function ruleBars(list) {
  const rules = [...tally(contracts.flatMap((contract) => contract[list]))].sort((a, b) => b[1] - a[1]);
  return rules.map(([rule, count]) => bar(rule, count, rules[0][1], "rule", (each) => each[list].includes(rule)));
}

function listed(group, items, line, whenEmpty) {
  const lines = items.slice(0, MOST_LISTED).map(line);
  if (!items.length) lines.push(make("p", { className: "quiet" }, whenEmpty));
  if (items.length > MOST_LISTED) {
    const rest = items.slice(MOST_LISTED);
    const more = make("button", { className: "line" }, `Show ${rest.length.toLocaleString("en")} more`);
    more.onclick = () => {
      fill(group, items.map(line));
      group.children[MOST_LISTED].focus();
    };
    lines.push(more);
  }
  fill(group, lines);
  group.scrollTop = 0;
}

/** A line outside the table takes the keyboard into the panel, and Esc brings it back. */
function opening(line, number, field) {
  line.onclick = () => showEvidence(number, field, line).then(() => panel.focus());
  return line;
}

function deadlineLine(deadline) {
  const { day, left, kind, what, doubt, contract, field } = deadline;
  const when = !day ? "" : left === 0 ? "today" : left > 0 ? `in ${counted(left, "day")}` : `${counted(-left, "day")} ago`;
  const line = make(
    "button",
    { className: "line due", title: doubt },
    make("b", {}, day ?? "no date"),
    make("span", {}, make("i", { className: kind }), what),
    make("span", {}, doubt && badge("doubtful"), doubt && " ", contracts[contract].name),
    make("span", { className: "quiet" }, when),
  );
  return opening(line, contract, field);
}

function drawDeadlines() {
  byId("deadlines").hidden = !fields.some((field) => ["expiry_date", "term"].includes(field.name));
  const coming = deadlines.filter((deadline) => deadline.day >= today);
  const choices = [];
  const choice = (button, items) => {
    choices.push(button);
    button.onclick = () => {
      for (const each of choices) each.ariaPressed = String(each === button);
      listed(byId("due"), items, deadlineLine, "None.");
    };
    return button;
  };
  const [year, month] = today.split("-").map(Number);
  const months = Array.from({ length: MONTHS }, (_, index) => new Date(Date.UTC(year, month - 1 + index)));
  const falling = months.map((first) => coming.filter(({ day }) => day.startsWith(first.toISOString().slice(0, 7))));
  const most = Math.max(1, ...falling.map((items) => items.length));
  const columns = months.map((first, index) => {
    const items = falling[index];
    const name = (format) => first.toLocaleString("en", { timeZone: "UTC", ...format });
    const stack = KINDS.map((kind) => {
      const part = make("i", { className: kind });
      part.style.height = `${(44 * items.filter((item) => item.kind === kind).length) / most}px`;
      return part;
    });
    const title = `${name({ month: "long", year: "numeric" })}: ${counted(items.length, "deadline")}`;
    const button = make(
      "button",
      { title, ariaLabel: title },
      make("b", {}, items.length && String(items.length)),
      ...stack,
      make("span", {}, name({ month: "narrow" })),
      make("small", {}, first.getUTCMonth() === 0 && name({ year: "numeric" })),
    );
    return choice(button, items);
  });
  fill(byId("months"), columns);
  const groups = [
    ["Coming", coming],
    ["Passed", deadlines.filter(({ day }) => day && day < today).reverse()],
    ["No date", deadlines.filter(({ day }) => !day)],
  ].map(([label, items]) => choice(make("button", {}, `${label} ${items.length.toLocaleString("en")}`), items));
  fill(byId("others"), groups);
  groups[0].click();
}

function drawFailures() {
  const failed = [...contracts.keys()].filter((number) => contracts[number].status === "failed");
  const line = (number) => {
    const { name, reason } = contracts[number];
    return opening(make("button", { className: "line" }, make("b", {}, name), make("p", {}, reason)), number, null);
  };
  if (failed.length) byId("failures-title").append(" ", make("span", { className: "badge failed" }, `${failed.length}`));
  listed(byId("failed"), failed, line, "None.");
}

const statuses = tally(contracts.map((contract) => contract.status));
byId("summary").textContent = [
  counted(contracts.length, "file"),
  ...["done", "needs_review", "failed", "pending"]
    .filter((status) => statuses.has(status))
    .map((status) => `${statuses.get(status).toLocaleString("en")} ${status === "needs_review" ? "to review" : status}`),
].join(" · ");
drawRisk();
drawDeadlines();
drawFailures();
