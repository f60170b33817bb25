// The panel beside the table. It follows the address, and saves what a person says.
import { addressOf, go, view } from "./address.js";
import { cellView } from "./cell_view.js";
import { byId, fill, h, icon, iconButton, isTyping, latestOnly } from "./dom.js";
import { isInDoubt } from "./facts.js";
import { fileView } from "./file_view.js";
import { toast } from "./overlays.js";
import { watchRun } from "./runs.js";
import { catchUp, columnOf, emit, on, session } from "./session.js";
import { viewer } from "./viewer.js";
import { counted } from "./words.js";

const DONE = { accept: "Accepted", correct: "Saved", not_stated: "Saved", undo: "Undone" };

export function startPanel() {
  const { source } = session;
  const panel = byId("panel");
  const [header, original, whyNot, body] = [h("header"), h("span"), h("p.remark"), h("div.body")];
  const contract = source.canEdit ? viewer((words) => shown?.select(words)) : null;
  const load = latestOnly((id) => source.file(id));
  const loadLink = latestOnly((...given) => source.original(...given));
  let [file, key, shown, pointed, lastEdit, isSaving] = [null, null, null, null, null, false];
  fill(panel, resizer(panel), header, whyNot, body);

  const close = () => (go({ file: null, cell: null }), emit("panel closed"));
  const isCurrent = () => file?.id === view.file && key === view.cell;

  async function follow() {
    panel.hidden = !view.file;
    if (!view.file) return void (file = shown = pointed = null);
    if (isCurrent()) return;
    const latest = await load(view.file).catch((error) => (close(), Promise.reject(error)));
    if (!latest || latest.id !== view.file) return;
    [file, key] = [latest, view.cell];
    const hasCell = Object.hasOwn(file.cells, key) && columnOf(key);
    fill(
      header,
      h("h2", null, hasCell ? h("a", { href: addressOf({ cell: null }), title: "All about this file" }, file.name) : file.name),
      original,
      view.screen !== "review" && iconButton("close", "Close", close),
    );
    pointed = null;
    shown = hasCell ? cellView(file, key, host) : fileView(file, host);
    body.querySelector(".evidence")?.remove();
    body.prepend(shown.element);
    shown.element.querySelector(".several .open")?.scrollIntoView({ block: "nearest" });
  }

  /** An open editor keeps the value that it started from, so that saving it is refused if that has changed. */
  async function refresh() {
    if (!isCurrent() || isSaving || shown.isEditing()) return;
    const latest = await source.file(file.id).catch(() => null);
    if (latest && latest.id === file?.id && !isSaving && !shown.isEditing()) take(latest);
  }

  function take(latest) {
    if (latest.id !== file?.id || JSON.stringify(latest) === JSON.stringify(file)) return;
    shown.update((file = latest));
  }

  async function point(fact) {
    const family = [file, ...file.amendments.filter(({ applied }) => applied)].map(({ id, name }) => ({ id, name }));
    const place = { family, source: fact?.quote ? fact.source : family[0], span: fact?.span, page: fact?.page };
    if (pointed === (pointed = JSON.stringify([place, fact?.quote]))) return;
    if (contract) {
      fill(contract.offer);
      if (!file.readable) contract.element.remove(), contract.forget();
      else contract.element.isConnected || body.append(contract.element), contract.show(place);
    }
    const link = await loadLink(place.source.id, place.page);
    if (!link) return;
    const label = link.inside ? `Open ${link.inside}` : place.source.id === file?.id ? "Open the original" : "Open the amendment";
    fill(original, link.href && h("a.button.plain", { href: link.href, target: "_blank", rel: "noopener", ariaLabel: label }, icon("open"), h("span.wide", null, label)));
    fill(whyNot, link.whyNot);
  }

  /** After a refusal the panel shows the value as it now is, around whatever was typed. */
  async function saving(id, send) {
    if (isSaving) throw new Error("The last change is still being saved.");
    [isSaving, panel.ariaBusy] = [true, "true"];
    try {
      const outcome = await send();
      take(outcome.file);
      catchUp();
      return outcome;
    } catch (error) {
      if (error.status === 409) take(await source.file(id)), catchUp();
      throw error;
    } finally {
      [isSaving, panel.ariaBusy] = [false, null];
    }
  }

  async function save(edit, id = file.id) {
    if (!isSaving) emit("saving", { id, key: edit.key });
    const outcome = await saving(id, () => source.change(id, edit)).finally(() => emit("saving", {}));
    const cell = outcome.file.cells[edit.key];
    lastEdit = edit.action === "undo" ? null : { id, key: edit.key, seen: cell.seen };
    const said = [
      `${DONE[edit.action]}.`,
      outcome.unquoted && "No words that state it were found, so it has no quote.",
      outcome.sentToReview > 0 && `${counted(outcome.sentToReview, "other contract")} with the same clause went to review.`,
      outcome.learns ? "Learning from it…" : outcome.teaches && "The next run learns from it.",
    ];
    toast(said.filter(Boolean).join(" "), { action: lastEdit && { label: "Undo", run: undoLast } });
    if (outcome.learns) watchRun();
    emit("settled", { file: id, key: edit.key, isSettled: edit.action !== "undo" && !cell.facts.some(isInDoubt) });
  }

  const undoLast = () => lastEdit && save({ action: "undo", key: lastEdit.key, seen: lastEdit.seen }, lastEdit.id);

  async function saveFamily(edit) {
    const { id } = file;
    await saving(id, () => source.changeFamily(id, edit));
    toast("Saved.");
    emit("settled", { file: id, key: null, isSettled: edit.action === "link" });
  }

  const host = { point, save, saveFamily, offer: contract?.offer, focus: () => (document.querySelector("[aria-selected]") ?? panel).focus() };

  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const name = event.key.length > 1 ? event.key : event.key.toLowerCase();
    if (name === "Escape" && view.file && view.screen !== "review" && !document.querySelector(":popover-open")) return close();
    // A key that is held down, or pressed before the next value shows, must not answer for that one.
    if (isSaving || (view.file && !isCurrent()) || (event.repeat && name.length === 1)) return;
    if (name === "Enter" && !event.target.closest("button, a, summary")) contract?.offer.querySelector("button")?.click();
    else if (name.startsWith("Arrow") && event.target.closest(".viewer")) return;
    else if (name === "u" && view.screen === "review" && lastEdit) undoLast();
    else if (shown?.press(name)) event.preventDefault();
  });
  on("view", follow);
  on("results", refresh);
  on("run ended", () => contract?.forget());
  on("own company", async () => {
    if (!isCurrent() || !key) return;
    const { id } = file;
    emit("settled", { file: id, key, isSettled: !(await source.file(id)).cells[key].facts.some(isInDoubt) });
  });
  follow();
}

function resizer(panel) {
  const handle = h("div.resizer", { title: "Drag to resize" });
  handle.onpointerdown = (event) => (event.preventDefault(), handle.setPointerCapture(event.pointerId));
  handle.onpointermove = (event) => {
    if (handle.hasPointerCapture(event.pointerId)) panel.style.setProperty("--width", `${innerWidth - event.clientX}px`);
  };
  return handle;
}
