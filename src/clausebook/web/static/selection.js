// Selecting words on a page's picture, through unseen words laid over it, or in a contract's text.
import { h } from "./dom.js";

const CONTEXT = 80;
const boxes = new WeakMap();

export function wordLayer(words) {
  const layer = h("div.words");
  for (const [text, left, top, right, bottom] of words) {
    const word = layer.appendChild(document.createElement("span"));
    word.textContent = text;
    const [x, y, width, height] = [left, top, right - left, bottom - top].map((share) => 100 * share);
    Object.assign(word.style, { left: `${x}%`, top: `${y}%`, width: `${width}%`, height: `${height}%`, fontSize: `${0.8 * height}cqh` });
  }
  boxes.set(layer, words);
  return layer;
}

function nearestWord(layer, { clientX, clientY }) {
  const frame = layer.getBoundingClientRect();
  const [x, y] = [(clientX - frame.left) / frame.width, (clientY - frame.top) / frame.height];
  // A word on the same line is nearer than one on the next.
  const distances = boxes.get(layer).map(([, left, top, right, bottom]) => Math.max(left - x, 0, x - right) + 30 * Math.max(top - y, 0, y - bottom));
  return distances.indexOf(Math.min(...distances));
}

/** A browser's own selection jumps about between placed words, so a mouse takes whole words by position. */
export function selectable(sheets) {
  sheets.addEventListener("mousedown", (down) => {
    const layer = down.target.closest(".words");
    if (!layer?.children.length || down.button) return;
    down.preventDefault();
    const first = nearestWord(layer, down);
    const extend = (event) => {
      const [from, to] = [first, nearestWord(layer, event)].sort((a, b) => a - b).map((at) => layer.children[at]);
      getSelection().setBaseAndExtent(from, 0, to, 1);
    };
    if (down.target === layer) getSelection().collapse(layer, 0);
    else extend(down);
    addEventListener("mousemove", extend);
    addEventListener("mouseup", () => removeEventListener("mousemove", extend), { once: true });
  });
}

/** With the page, and some words on each side. It also shades them, since the unseen words have the wrong widths. */
export function selectedWords(sheets) {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0).cloneRange() : null;
  const holder = range && [...sheets.querySelectorAll(".words, .prose")].find((each) => each.contains(range.startContainer));
  if (!holder) return null;
  if (!holder.contains(range.endContainer)) range.setEnd(holder, holder.childNodes.length);
  for (const word of sheets.querySelectorAll(".picked")) word.classList.remove("picked");
  if (!String(range).trim()) return null;
  for (const word of holder.querySelectorAll("span")) word.classList.toggle("picked", range.intersectsNode(word));
  const [before, after] = [new Range(), new Range()];
  for (const each of [before, after]) each.selectNodeContents(holder);
  before.setEnd(range.startContainer, range.startOffset);
  after.setStart(range.endContainer, range.endOffset);
  const page = Number(holder.parentElement.dataset.page) || null;
  return { page, words: String(range).trim(), before: String(before).slice(-CONTEXT).toWellFormed(), after: String(after).slice(0, CONTEXT).toWellFormed() };
}
