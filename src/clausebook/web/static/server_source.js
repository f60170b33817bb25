// The data of `clausebook serve`. Addresses are relative, so that each carries the secret.
async function ask(address, options) {
  let response;
  try {
    response = await fetch(`api/${address}`, options);
  } catch {
    throw new Error("Clausebook is not answering. Check that `clausebook serve` is still running.");
  }
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type")?.includes("json");
  const said = isJson ? (await response.json()).error : response.status === 403 && (await response.text());
  throw Object.assign(new Error(said || "Something went wrong. The terminal has more."), { status: response.status });
}

const get = (address, given) => ask(given ? `${address}?${new URLSearchParams(given)}` : address);
const post = (address, body = {}) =>
  ask(address, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const serverSource = {
  canEdit: true,
  about: () => get("about"),
  state: () => get("state"),
  table: (view) => get("table", { view: JSON.stringify(view) }),
  choices: (key, has = "") => get("choices", { key, has }),
  overview: () => get("overview"),
  doubts: () => get("doubts"),
  queue: (key) => (key ? get("examples", { key }) : get("queue")),
  accuracy: (key) => get("accuracy", { key }),
  file: (id) => get(`files/${encodeURIComponent(id)}`),
  deadlines: (id) => get(`files/${id}/deadlines`),
  original: async (id, page) => ({ href: `api/files/${id}/original${page ? `#page=${page}` : ""}` }),
  outline: (id) => get(`files/${id}/outline`),
  text: (id) => get(`files/${id}/text`),
  marks: (id, [start, end]) => get(`files/${id}/marks`, { start, end }),
  words: (id, page) => get(`files/${id}/pages/${page}/words`),
  picture: (id, page, width) => `api/files/${id}/pages/${page}?width=${width}`,
  read: (place) => post("read", place),
  change: (id, edit) => post(`files/${id}/cells`, edit),
  changeFamily: (id, edit) => post(`files/${id}/family`, edit),
  own: (name, undo = false) => post("own", { name, undo }),
  addColumn: (question) => post("columns", question),
  removeColumn: (key, confirmed) => post("columns/remove", { key, confirmed }),
  run: (confirmed) => post("runs", { confirmed }),
  stop: () => post("runs/stop"),
};
