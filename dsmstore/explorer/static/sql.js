import { byId, element, fill } from "../pages/dom.js";
import { ask, changed, download, given, showError, showWaiting } from "./asking.js";

const LONGEST_IN_ADDRESS = 8_000; // characters, once it is encoded
const [text, rows, stop] = ["text", "rows", "stop"].map(byId);
const introduction = [...rows.children];
const running = new Set(); // the requests under way: at most one for the rows, and any downloads
let forRows = null;
let example = ""; // the last query that a click on the list wrote
let shown = ""; // the query whose rows are on the screen

/** The server stops a query when its request is aborted. */
async function stoppable(request, work) {
  running.add(request);
  stop.disabled = false;
  await work({ method: "POST", signal: request.signal });
  running.delete(request);
  stop.disabled = !running.size;
}

const stopAll = () => running.forEach((request) => request.abort());

function run(query, page) {
  shown = query;
  forRows?.abort();
  for (const button of document.querySelectorAll("[data-format]")) button.disabled = !query;
  if (!query) return fill(rows, introduction);
  const path = `sql${changed({ query: null, page })}`;
  return stoppable((forRows = new AbortController()), async (options) => {
    const waiting = showWaiting(rows, "Running");
    try {
      rows.innerHTML = await (await ask(path, { ...options, body: query })).text();
    } catch (error) {
      if (error.name !== "AbortError") showError(rows, error);
      else if (waiting.isConnected) fill(rows, element("p", { class: "empty" }, "Stopped."));
    }
  });
}

/** Run a query, and put it in the address. A very long one goes after the #, which is not sent to the server. */
function visit(query, page = null) {
  const address = changed({ query, page });
  const fitting = address.length < LONGEST_IN_ADDRESS ? address : `${changed({ query: null, page })}#${new URLSearchParams({ query })}`;
  if (fitting !== location.search + location.hash) history.pushState(null, "", fitting);
  return run(query, page);
}

function runAddress() {
  text.value = given("query") ?? new URLSearchParams(location.hash.slice(1)).get("query") ?? "";
  run(text.value, given("page"));
}

/** Insert a name at the cursor, and leave the cursor between its first quotes. An untouched example is replaced. */
function insert({ inserts, clause }) {
  if (text.value === example) text.value = "";
  const start = text.selectionStart;
  const space = /[^\s(]$/.test(text.value.slice(0, start)) ? " " : "";
  const added = text.value.trim() ? space + inserts : (example = `${clause} ${inserts}`);
  text.setRangeText(added, start, text.selectionEnd, "end");
  if (added.includes("''")) text.selectionStart = text.selectionEnd = start + added.indexOf("''") + 1;
  text.focus();
}

const query = () => text.value.trim() || (text.value = text.placeholder);

byId("query").addEventListener("submit", (event) => {
  event.preventDefault();
  visit(query());
});
stop.addEventListener("click", stopAll);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") stopAll();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("query").requestSubmit();
});
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  const { page, format, inserts } = button?.dataset ?? {};
  if (inserts) insert(button.dataset);
  if (format) {
    const path = `sql.${format}${changed({ query: null })}`;
    const body = shown;
    stoppable(new AbortController(), (options) => download(byId("saving"), `rows.${format}`, path, { ...options, body }));
  }
  if (page) {
    await visit(shown, page);
    [...rows.querySelectorAll("button")].find((other) => other.textContent === button.textContent)?.focus();
  }
});
addEventListener("popstate", runAddress);
addEventListener("switched", () => run(shown, null));
runAddress();
