// Saying which organisation is one's own, which settles party B and the side that each risk works against.
import { h, iconButton, labelled } from "./dom.js";
import { dialog, toast } from "./overlays.js";
import { catchUp, emit, session } from "./session.js";
import { counted } from "./words.js";

async function setOwn(name, undo = false) {
  const { contracts } = await session.source.own(name, undo);
  await catchUp();
  emit("own company");
  if (undo) return toast(`${name} is no longer taken as your company.`);
  const action = { label: "Undo", run: () => setOwn(name, true) };
  toast(`${name} is a party to ${counted(contracts, "contract")}, now read from your side.`, { action });
}

export const ownCompanyButton = (name, label) => h("button.plain", { onclick: () => setOwn(name) }, h("span", null, label));

async function askName() {
  const name = h("input", { required: true, list: "party-names", autocomplete: "off" });
  const known = (await session.source.choices("parties")).map(([value]) => h("option", { value }));
  const body = [labelled("Name", name, "As your contracts write it. Add each company of a group."), h("datalist", { id: "party-names" }, known)];
  dialog({ title: "Your company", body, action: "Save", submit: () => setOwn(name.value) });
}

export function ownCompany({ own, proposal }) {
  const { canEdit } = session.source;
  const chip = ({ name, fixed }) =>
    h("span.chip", { title: fixed ? "From the setting own_parties" : null }, h("span", null, name), canEdit && !fixed && iconButton("close", `Take back ${name}`, () => setOwn(name, true)));
  return h(
    "div.own-company",
    null,
    h("span.quiet", null, own.length ? "Your company:" : "“Us” is taken to be the side opposite party B."),
    own.map(chip),
    proposal && h("button", { onclick: () => setOwn(proposal.name) }, h("span", null, `We are ${proposal.name}`)),
    canEdit && h("button.link", { onclick: askName }, own.length ? "Add another" : "Name your company"),
  );
}
