// Starting a run, and showing how far one is. This is also how the page learns of changes made elsewhere.
import { fill, h, icon } from "./dom.js";
import { dialog, toast } from "./overlays.js";
import { catchUp, emit, session } from "./session.js";
import { counted, figure } from "./words.js";

const dollars = (cost) => `$${cost.toFixed(cost < 1 ? 4 : 2)}`;
let askNow = () => {};

/** Called when a run has just been started. */
export const watchRun = () => askNow();

export function estimateBox({ model, documents, calls, tokens, cost, mostCost }) {
  const lines = [
    ["Model", model],
    ["To read", `${counted(documents, "contract")}, in ${counted(calls, "call")}`],
    ["Tokens", `about ${figure(tokens)}`],
    ["Cost", cost === null ? "Not known: set input_price and output_price" : `about ${dollars(cost)}; ${dollars(mostCost)} with the longest replies`],
  ];
  return h(
    "div.estimate",
    null,
    h("h3", null, "Estimate. Nothing has been sent yet."),
    h("dl", null, lines.map(([name, said]) => [h("dt", null, name), h("dd", null, said)])),
  );
}

/** `start(confirmed)` gives an estimate, and does nothing, if it would cost money. */
export async function startAfterEstimate(title, start) {
  const { estimate } = await start(false);
  if (!estimate) return watchRun();
  dialog({ title, body: estimateBox(estimate), action: "Go ahead", submit: () => start(true).then(watchRun) });
}

export async function startRun(event) {
  const button = event.currentTarget;
  button.disabled = true;
  await startAfterEstimate("Read the folder", session.source.run).finally(() => (button.disabled = false));
}

function tell({ problem, read, failed, cost, learned }) {
  if (problem) return toast(problem, { isProblem: true });
  if (Object.keys(learned).length) return;
  const parts = [read ? `${counted(read, "contract")} read` : "Nothing new", failed && `${figure(failed)} failed`, cost && dollars(cost)];
  toast(`The run has finished. ${parts.filter(Boolean).join(", ")}.`);
}

export function runStatus() {
  const run = h("button", { onclick: startRun, title: "Read what is new or changed in the folder" }, icon("play"), "Run");
  const stop = h("button", { onclick: () => session.source.stop() }, "Stop");
  const [said, bar] = [h("span"), h("progress", { ariaLabel: "The run's progress" })];
  const running = h("span.running", { hidden: true }, said, bar, stop);
  let [timer, told] = [];

  function show({ progress, ours }) {
    [running.hidden, run.hidden, stop.hidden] = [!progress, Boolean(progress), !ours];
    if (!progress) return;
    const { purpose, detail, finished, total } = progress;
    fill(said, purpose, h("small", null, total ? ` ${figure(finished)} of ${figure(total)}` : detail && ` ${detail}`));
    said.title = detail ?? "";
    if (total) bar.value = finished / total;
    else bar.removeAttribute("value");
  }

  async function ask() {
    let pause = 2500;
    try {
      const state = await session.source.state();
      if (state.revision !== session.about.revision) await catchUp();
      show(state);
      if (state.progress) pause = 700;
      const untold = state.ended.filter(({ number }) => number > (told ?? Infinity));
      told = Math.max(told ?? 0, ...state.ended.map(({ number }) => number));
      for (const outcome of untold) {
        tell(outcome);
        emit("run ended", outcome);
      }
    } catch (error) {
      [running.hidden, run.hidden, stop.hidden] = [false, true, true];
      fill(said, h("span.badge.failed", { title: error.message }, "Not connected"));
    }
    clearTimeout(timer);
    timer = setTimeout(ask, pause);
  }

  (askNow = ask)();
  return h("div.run", { id: "run" }, running, run);
}
