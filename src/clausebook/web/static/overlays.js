// What appears over the page: menus, dialogs and short messages.
import { byId, fill, h, iconButton } from "./dom.js";

/** Beside the button that opens it. It closes on Esc, or on a click elsewhere. */
export function menu(anchor, ...children) {
  const element = h("div.menu", { popover: "auto" }, children);
  element.addEventListener("toggle", (event) => event.newState === "closed" && element.remove());
  const { left, bottom } = anchor.getBoundingClientRect();
  document.body.append(element);
  element.showPopover();
  element.style.left = `${Math.max(8, Math.min(left, innerWidth - element.offsetWidth - 8))}px`;
  element.style.top = `${bottom + 6}px`;
  element.style.maxHeight = `${innerHeight - bottom - 20}px`;
  element.querySelector("input, button")?.focus();
  return element;
}

/** `submit` may throw, and its message is shown. If it gives false, the dialog stays open. */
export function dialog({ title, body, action, submit }) {
  const problem = h("p.problem", { role: "alert" });
  const button = h("button.primary", { type: "submit" }, action);
  const close = () => element.close();
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    fill(problem);
    try {
      if ((await submit(button)) !== false) close();
    } catch (error) {
      fill(problem, error.message);
    }
    button.disabled = false;
  };
  const element = h(
    "dialog",
    { ariaLabel: title, onclose: () => element.remove() },
    h(
      "form",
      { onsubmit },
      h("h2", null, title),
      body,
      problem,
      h("div.buttons.end", null, h("button", { onclick: close }, "Cancel"), button),
    ),
  );
  document.body.append(element);
  element.showModal();
}

export function toast(message, { action, isProblem } = {}) {
  const remove = () => element.remove();
  const element = h(
    `div.toast${isProblem ? ".failed" : ""}`,
    null,
    h("span", null, message),
    action && h("button.link", { onclick: () => (remove(), action.run()) }, action.label),
    iconButton("close", "Dismiss", remove),
  );
  // News of a run must not take away the chance to undo.
  fill(byId("toasts"), !action && byId("toasts").querySelector(".toast:has(.link)"), element);
  setTimeout(remove, isProblem ? 20000 : 7000);
}
