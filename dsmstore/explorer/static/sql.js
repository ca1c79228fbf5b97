import { byId, element, fill } from "../pages/dom.js";
import { ask, changed, download, given, showError, showWaiting } from "./asking.js";

const LONGEST_IN_ADDRESS = 16_000; // characters, once it is encoded
const [text, rows, stop] = ["text", "rows", "stop"].map(byId);
let running = null;
let shown = ""; // the query that the rows are of

/** One request at a time. The server stops a query whose request is aborted. */
async function alone(work) {
  running?.abort();
  const request = (running = new AbortController());
  stop.disabled = false;
  await work({ method: "POST", signal: request.signal });
  if (running === request) [running, stop.disabled] = [null, true];
}

function run(query, page) {
  shown = query;
  const path = `sql${changed({ query: null, page })}`;
  return alone(async (options) => {
    const waiting = showWaiting(rows, "Running");
    try {
      rows.innerHTML = await (await ask(path, { ...options, body: query })).text();
    } catch (error) {
      if (error.name !== "AbortError") showError(rows, error);
      else if (waiting.isConnected) fill(rows, element("p", { class: "empty" }, "Stopped."));
    }
  });
}

function visit(query, page = null) {
  const address = changed({ query, page });
  const fitting = address.length > LONGEST_IN_ADDRESS ? changed({ query: null, page: null }) : address;
  if (fitting !== location.search) history.pushState(null, "", fitting);
  return run(query, page);
}

function runAddress() {
  if (!given("query")) return;
  text.value = given("query");
  run(text.value, given("page"));
}

/** A name goes in at the cursor, which then waits between its first quotes. */
function insert({ inserts, clause }) {
  const added = text.value.trim() ? inserts : `${clause} ${inserts}`;
  const start = text.selectionStart;
  text.setRangeText(added, start, text.selectionEnd, "end");
  if (added.includes("''")) text.selectionStart = text.selectionEnd = start + added.indexOf("''") + 1;
  text.focus();
}

const query = () => text.value.trim() || (text.value = text.placeholder);

byId("query").addEventListener("submit", (event) => {
  event.preventDefault();
  visit(query());
});
stop.addEventListener("click", () => running?.abort());
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") running?.abort();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("query").requestSubmit();
});
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  const { page, format, inserts } = button?.dataset ?? {};
  if (inserts) insert(button.dataset);
  if (format) {
    const path = `sql.${format}${changed({ query: null })}`;
    alone((options) => download(byId("saving"), `rows.${format}`, path, { ...options, body: query() }));
  }
  if (page) {
    await visit(shown, page);
    [...rows.querySelectorAll("button")].find((other) => other.textContent === button.textContent)?.focus();
  }
});
addEventListener("popstate", runAddress);
runAddress();
