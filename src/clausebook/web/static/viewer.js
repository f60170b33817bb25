// The contract itself: its pages or its text, with a quote highlighted.
import { debounced, fill, h, iconButton } from "./dom.js";
import { selectable, selectedWords, wordLayer } from "./selection.js";
import { session } from "./session.js";

const ZOOMS = [0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3];

/** `onSelect` is given the words that a person has selected, or null. */
export function viewer(onSelect) {
  const sheets = h("div.sheets");
  const scroller = h("div.scroller", { tabIndex: 0, ariaLabel: "The contract", onscroll: debounced(tellPage, 60) }, sheets);
  const [bar, remark, offer] = [h("div.bar"), h("p.remark"), h("div.offer")];
  const number = h("input.page", { ariaLabel: "Page", inputMode: "numeric", onchange: () => sheets.children[number.value - 1]?.scrollIntoView() });
  const element = h("section.viewer", null, bar, remark, scroller, offer);
  const near = new IntersectionObserver((entries) => entries.forEach(follow), { root: scroller, rootMargin: "50% 0px" });
  // On a phone, a whole page's width would be too small to read.
  let zoom = innerWidth < 700 ? 1.5 : 1;
  let [file, outline, text, quote, asText, turn] = [null, null, null, null, false, 0];

  /** `place` has the file and its family, and may have a span and the page that it starts on. */
  async function show(place) {
    const mine = ++turn;
    quote = place;
    try {
      const isNew = place.source.id !== file?.id;
      if (isNew) {
        file = null;
        fill(sheets);
        const loaded = await session.source.outline(place.source.id);
        if (mine !== turn) return;
        [file, outline, text] = [place.source, loaded, null];
      }
      drawBar();
      fill(remark, outline.problem && `${outline.problem} Here is the text as it was read.`);
      await (asText || !outline.pages.length ? showText(mine) : showPages(mine));
    } catch (error) {
      if (mine === turn) fill(remark, error.message);
    }
  }

  async function showText(mine) {
    const loaded = text ?? Array.from((await session.source.text(file.id)).text);
    if (mine !== turn) return;
    text = loaded;
    const [start, end] = quote.span ?? [0, 0];
    const part = (from, to) => text.slice(from, to).join("");
    near.disconnect();
    fill(sheets, h("div.prose", null, part(0, start), end > start && h("mark", null, part(start, end)), part(end)));
    centre(sheets.querySelector("mark"));
  }

  async function showPages(mine) {
    if (!sheets.querySelector(".sheet")) {
      near.disconnect();
      fill(sheets, outline.pages.map(([width, height], at) => h("div.sheet", { "data-page": at + 1, style: { "aspect-ratio": width / height } })));
      for (const sheet of sheets.children) near.observe(sheet);
      scroller.scrollTop = sheets.children[quote.page - 1]?.offsetTop ?? 0;
    }
    for (const mark of sheets.querySelectorAll("mark")) mark.remove();
    tellPage();
    if (!quote.span) return;
    const first = sheets.children[quote.page - 1];
    const asked = session.source.marks(file.id, quote.span);
    if (first) draw(first);
    const marked = await asked;
    if (mine !== turn) return;
    for (const { page, boxes } of marked) sheets.children[page - 1]?.append(...boxes.map(markAt));
    const mark = sheets.querySelector("mark");
    if (!mark) fill(remark, `The words could not be placed on page ${quote.page}. Text shows them.`);
    if (mark) centre(mark);
    else scroller.scrollTop = first?.offsetTop ?? 0;
    tellPage();
  }

  function centre(mark) {
    if (!mark) return;
    const [box, frame] = [mark.getBoundingClientRect(), scroller.getBoundingClientRect()];
    scroller.scrollBy(box.left - frame.left - Math.max(16, (frame.width - box.width) / 2), box.top - frame.top - frame.height * 0.3);
  }

  /** A long file keeps only the pages that are near the view. */
  function follow({ target: sheet, isIntersecting }) {
    if (isIntersecting) draw(sheet);
    else if (sheets.children.length > 30) for (const part of sheet.querySelectorAll("img, .words")) part.remove();
  }

  function draw(sheet) {
    const [id, page] = [file.id, Number(sheet.dataset.page)];
    const width = Math.min(4000, Math.ceil((sheet.offsetWidth * Math.max(1.5, devicePixelRatio)) / 200) * 200);
    const shown = sheet.querySelector("img");
    if (shown?.dataset.width >= width) return;
    const picture = shown ?? h("img", { alt: `Page ${page}`, draggable: false });
    picture.onload = async () => {
      sheet.style.aspectRatio = picture.naturalWidth / picture.naturalHeight;
      if (sheet.querySelector(".words")) return;
      sheet.append(wordLayer(await session.source.words(id, page).catch(() => [])));
    };
    picture.onerror = () => sheet.isConnected && fill(remark, `Page ${page} could not be drawn. Text shows what was read.`);
    picture.dataset.width = width;
    picture.src = session.source.picture(id, page, width);
    sheet.prepend(picture);
  }

  function tellPage() {
    const middle = scroller.scrollTop + scroller.clientHeight * 0.4;
    number.value = [...sheets.querySelectorAll(".sheet")].findLast((sheet) => sheet.offsetTop <= middle)?.dataset.page ?? 1;
  }

  function zoomBy(step) {
    const at = (scroller.scrollTop + scroller.clientHeight * 0.3) / scroller.scrollHeight;
    const across = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
    zoom = ZOOMS[ZOOMS.indexOf(zoom) + step] ?? zoom;
    drawBar();
    scroller.scrollTo(across * scroller.scrollWidth - scroller.clientWidth / 2, at * scroller.scrollHeight - scroller.clientHeight * 0.3);
    for (const picture of sheets.querySelectorAll("img")) draw(picture.parentElement);
    bar.querySelector(`[aria-label="Zoom ${step > 0 ? "in" : "out"}"]`).focus();
  }

  function drawBar() {
    sheets.style.setProperty("--zoom", zoom);
    const pages = outline.pages.length;
    const mode = (label, wanted) => h("button", { ariaPressed: String(asText === wanted), onclick: () => ((asText = wanted), show(quote)) }, label);
    fill(
      bar,
      quote.family.length > 1 ? familyChoice() : h("span.name", { title: file.name }, file.name),
      pages > 0 && !asText && h("span.joined", null, number, h("span.quiet", null, `of ${pages}`)),
      h(
        "span.joined",
        null,
        iconButton("minus", "Zoom out", () => zoomBy(-1)),
        h("span.quiet.wide", null, `${100 * zoom}%`),
        iconButton("plus", "Zoom in", () => zoomBy(1)),
      ),
      pages > 0 && h("span.switch", null, mode("Pages", false), mode("Text", true)),
    );
  }

  function familyChoice() {
    const { family } = quote;
    const onchange = (event) => show({ family, source: family[event.target.selectedIndex] });
    return h("span.name", null, h("select", { ariaLabel: "File shown", onchange }, family.map(({ id, name }) => h("option", { selected: id === file.id }, name))));
  }

  selectable(sheets);
  const tell = debounced((words) => onSelect(words && file && { file: file.id, ...words }), 200);
  document.addEventListener("selectionchange", () => {
    const words = selectedWords(sheets);
    // Moving to the editor takes the browser's selection away, and must not take the offer with it.
    if (words || sheets.contains(getSelection().anchorNode)) tell(words);
  });
  return { element, offer, show, forget: () => (file = null) };
}

const percent = (share) => `${100 * share}%`;

function markAt([left, top, right, bottom]) {
  return h("mark", { style: { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) } });
}
