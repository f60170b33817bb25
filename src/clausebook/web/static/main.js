// The top bar, and which screen is shown.
import { screenAddress, view } from "./address.js";
import { byId, fill, h } from "./dom.js";
import { toast } from "./overlays.js";
import { overviewScreen } from "./overview.js";
import { startPanel } from "./panel.js";
import { queueScreen } from "./queue.js";
import { runStatus } from "./runs.js";
import { on, session } from "./session.js";
import { tableScreen } from "./table.js";
import { counted, dayInWords, daysLeft, figure } from "./words.js";

export async function start(source) {
  addEventListener("unhandledrejection", (event) => toast(event.reason.message, { isProblem: true }));
  Object.assign(session, { source, about: await source.about() });
  const doubts = h("span.count");
  const screens = {
    contracts: { label: "Contracts", ...tableScreen() },
    ...(source.canEdit && { review: { label: ["Review", doubts], ...queueScreen() } }),
    overview: { label: "Overview", ...overviewScreen() },
  };
  const tabs = Object.entries(screens).map(([name, { label }]) => h("a", { "data-screen": name }, label));
  fill(
    byId("top"),
    h("h1", null, h("span.logo"), h("span", null, "Clausebook")),
    h("nav", { ariaLabel: "Screens" }, tabs),
    source.canEdit ? runStatus() : h("span.quiet.written", null, `Report of ${dayInWords(session.about.today)}`),
  );
  document.title = ["Clausebook", session.about.folder].filter(Boolean).join(": ");

  function show() {
    const name = Object.hasOwn(screens, view.screen) ? view.screen : "contracts";
    for (const tab of tabs) {
      tab.href = screenAddress(tab.dataset.screen);
      tab.ariaCurrent = tab.dataset.screen === name ? "page" : null;
    }
    const { element, draw } = screens[name];
    const entered = !element.isConnected;
    if (entered) fill(byId("screen"), element);
    document.body.dataset.screen = name;
    return draw(entered);
  }

  async function countDoubts() {
    const count = await source.doubts();
    fill(doubts, count > 0 && figure(count));
  }

  on("view", show);
  on("results", () => show().then(countDoubts));
  startPanel();
  await show();
  if (source.canEdit) countDoubts();
  else tellAge();
}

function tellAge() {
  const age = -daysLeft(session.about.today);
  if (age < 1) return;
  const said = `This report is ${counted(age, "day")} old. Days left count from today. Standings and next renewals are as they were then.`;
  fill(byId("notices"), h("p.notice", null, said));
}
