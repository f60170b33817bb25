// The panel that shows what stands behind a cell.
const panel = byId("panel");
let opener = null;
let latest = 0;

async function unpack(contract) {
  const bytes = Uint8Array.from(atob(contract.evidence), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function original(contract, page) {
  const href = contract.link + (page ? `#page=${page}` : "");
  return make("a", { href, target: "_blank", rel: "noopener" }, `Open the original${page ? ` at page ${page}` : ""}`);
}

function factCard(fact, contract) {
  const confidence = fact.confidence === null ? "" : `, confidence ${fact.confidence.toFixed(2)}`;
  const card = make(
    "article",
    {},
    fact.value && make("p", { className: `value ${fact.state}` }, fact.value),
    make("p", { className: "quiet" }, badge(fact.state), ` ${fact.origin}${confidence}`),
    make("p", {}, fact.reason || STATES[fact.state][1]),
  );
  if (fact.passage) {
    const [before, quote, after] = fact.passage;
    card.append(
      make("blockquote", {}, before, make("mark", {}, quote), after),
      make("p", { className: "place" }, fact.place && `${fact.place} · `, original(contract, fact.page)),
    );
  }
  return card;
}

function deadlineCard(deadline) {
  return make(
    "article",
    { className: "deadline" },
    make("p", { className: "value" }, `${deadline.what}: ${deadline.day ?? "no date"}`),
    deadline.basis && make("p", { className: "quiet" }, deadline.basis),
    deadline.doubt && make("p", {}, badge("doubtful"), ` ${deadline.doubt}`),
  );
}

/** With no field, the file as a whole. */
async function showEvidence(number, field, from) {
  const contract = contracts[number];
  const turn = ++latest;
  const facts = field === null ? [] : (await unpack(contract))[field];
  if (turn !== latest) return;
  const due = deadlines.filter((each) => each.contract === number && (field === null || each.field === field));
  byId("evidence").replaceChildren(
    make("h2", {}, field === null ? contract.name : fields[field].name),
    make("p", { className: "quiet" }, field === null ? badge(contract.status) : contract.name),
    ...[facts.length ? "" : contract.reason, ...contract.remarks]
      .filter(Boolean)
      .map((remark) => make("p", { className: "remark" }, remark)),
    ...due.map(deadlineCard),
    ...facts.map((fact) => factCard(fact, contract)),
    ...(facts.some((fact) => fact.passage) ? [] : [make("p", {}, original(contract))]),
  );
  opener = from;
  panel.hidden = false;
  panel.scrollTop = 0;
  // The panel has narrowed the page.
  from.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function closeEvidence() {
  latest++;
  if (panel.hidden) return;
  panel.hidden = true;
  opener?.focus();
}

byId("close").onclick = closeEvidence;
document.addEventListener("keydown", (event) => event.key === "Escape" && closeEvidence());
