// What every part shares: where the data comes from, the table's columns, and word of changes.
export const NAME = "@name";
export const ANY = "@any";
export const session = { source: null, about: null };

export const columnOf = (key) => session.about.columns.find((column) => column.key === key);

const events = new EventTarget();
export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));
export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

/** Called when the results may have changed. */
export async function catchUp() {
  const about = await session.source.about();
  if (about.revision === session.about.revision) return;
  session.about = about;
  emit("results");
}
