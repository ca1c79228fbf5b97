// The Taxonomy screen: the tree, the concept in hand, and the queue of proposed edges.
import { describe } from "../pages/concept.js";
import { byId, counted, element, fill } from "../pages/dom.js";
import { Taxonomy, alphabetical } from "../pages/taxonomy.js";
import { Tree } from "../pages/tree.js";
import { askJson, changed, download, given, hasModifier, isTyping, showError, showWaiting } from "./asking.js";
import { changes, decided, isOutdated, keyOf } from "./decisions.js";
import { pick } from "./picker.js";

const QUEUED = 6; // rows of the queue in sight
const KEYS = { a: "accept", r: "reject", p: "parent", s: "same", S: "synonym", u: "undo" };
const TOLD = { accept: "is a kind of", reject: "is not a kind of", same: "is the same as" };

const tree = new Tree(select);
const undoing = []; // for each of this tab's decisions, the rows that take it back
let built; // what the server proposed
let decisions, taxonomy, queue; // as they are now; the queue has the proposed edges, likeliest first
let node, edge; // in hand
let turns = Promise.resolve();
let isPicking = false; // from the key on, so that a name which is typed early decides nothing

/** Keys may come faster than the store writes, so each action waits for those before it. */
function inTurn(action) {
  turns = turns.then(action).catch((error) => showError(byId("outcome"), error));
}

async function build() {
  showWaiting(built ? byId("outcome") : byId("state"), "Arranging the terms");
  built = alphabetical(await askJson("taxonomy"));
  fill(byId("state"));
  fill(byId("outcome"));
  fill(byId("notes"), built.notes.map((note) => element("p", {}, note)));
  byId("review").hidden = false;
  await update(built.decisions);
}

async function update(latest) {
  if (isOutdated(built, latest)) return build();
  const current = decided(built, (decisions = latest));
  taxonomy = new Taxonomy(current);
  queue = current.edges.filter((one) => one.status === "proposed").sort((one, other) => other.score - one.score);
  tree.show(taxonomy);
}

/** Take up a concept, or failing that the head of the queue. */
function goTo(label, hypernym) {
  const found = taxonomy.nodes.get(label) ?? taxonomy.nodes.get(queue[0]?.hyponym) ?? taxonomy.roots[0];
  if (found) tree.reveal(found);
  select(found, found?.edges.find((one) => one.hypernym === hypernym) ?? found?.edges[0]);
}

function select(chosen, chosenEdge) {
  [node, edge] = [chosen, chosenEdge];
  history.replaceState(null, "", changed({ term: node?.label }));
  fill(byId("concept"), node ? describe(node, edge) : element("p", { class: "empty" }, "There is no term to arrange."));
  fill(byId("more"), node && drawMore());
  drawQueue();
  const isOpen = Boolean(node) && !node.isFixed && node.label !== built.root;
  const possible = { accept: edge?.status === "proposed", reject: edge, parent: true, same: edge, synonym: true };
  for (const [action, can] of Object.entries(possible)) byId(action).disabled = !(isOpen && can);
  byId("undo").disabled = !undoing.length && !decisionsOf(node).length;
}

function decisionsOf(concept) {
  const labels = concept ? [concept.label, ...concept.synonyms] : [];
  return decisions.filter((row) => labels.includes(row.hyponym) || (row.decision === "same" && labels.includes(row.hypernym)));
}

function nextBest() {
  const taken = new Set([...decisionsOf(node), ...node.edges].map(keyOf));
  const own = built.others.filter((one) => one.hyponym === node.label && !taken.has(keyOf(one)));
  return [...new Map(own.map((one) => [one.hypernym, one])).values()];
}

function drawMore() {
  const button = (action, title, ...content) =>
    element("button", { type: "button", class: "chip", title, onclick: () => inTurn(action) }, ...content);
  const line = (title, items) => items.length > 0 && element("p", { class: "chips" }, element("small", {}, title), items);
  const link = (path, parameters, text) => element("a", { href: `${path}?${new URLSearchParams(parameters)}` }, text);
  const parents = nextBest().map((one, at) => {
    const [key, score] = [element("kbd", {}, `${at + 1}`), element("small", {}, one.score.toFixed(2))];
    return button(() => moveUnder(one.hypernym), one.evidence, key, ` ${one.hypernym} `, score);
  });
  const past = decisionsOf(node).map((row) => button(() => takeBack(row), "Undo", `${told(row)} ×`));
  const why = edge && link("/pair", { hyponym: edge.hyponym, hypernym: edge.hypernym }, "See the pair");
  const links = element("p", { class: "links" }, link("/word", { word: node.label }, "See the word"), why);
  return [line("Or under", parents), line("Decided", past), links];
}

function drawQueue() {
  const first = Math.max(0, Math.min(queue.indexOf(edge) - 1, queue.length - QUEUED));
  const rows = queue.slice(first, first + QUEUED).map((one) => {
    const claim = element("span", {}, one.hyponym, element("small", {}, " → "), one.hypernym);
    const attributes = { type: "button", "aria-current": one === edge, onclick: () => goTo(one.hyponym, one.hypernym) };
    return element("li", {}, element("button", attributes, claim, element("small", {}, one.score.toFixed(2))));
  });
  fill(byId("queue"), rows.length ? rows : element("li", { class: "empty" }, "No proposed edge is left."));
  byId("progress").textContent = `${queue.length.toLocaleString("en")} to go, ${counted(decisions.length, "decision")}`;
}

const told = (row) => `${row.hyponym} ${TOLD[row.decision]} ${row.hypernym}`;

async function record(rows) {
  showWaiting(byId("outcome"), "Saving");
  await update(await askJson("decisions", { method: "POST", body: JSON.stringify(rows) }));
}

/** Record a decision on the concept in hand, and take up the next edge. */
async function decide(decision, hypernym, proposed) {
  const row = { hyponym: node.label, hypernym, decision, proposed };
  const pairs = [hypernym, proposed].map((other) => keyOf({ hyponym: row.hyponym, hypernym: other }));
  const isTouched = (one) => pairs.includes(keyOf(one)) || (one.hyponym === hypernym && one.hypernym === row.hyponym);
  const [before, place, was] = [decisions.filter(isTouched), queue.indexOf(edge), edge?.hypernym];
  // `review` rejects a corrected parent unless the sheet shows it above the new one, so those rows go along.
  const above = proposed ? taxonomy.edgesAbove(hypernym) : [];
  const untouched = (one) => ({ hyponym: one.hyponym, hypernym: one.hypernym, proposed: one.hypernym });
  await record([row, ...above.map(untouched)]);
  undoing.push({ rows: changes(decisions.filter(isTouched), before), row, was });
  const stays = decision === "same" ? { hyponym: hypernym } : row;
  const next = place < 0 ? stays : (queue[place] ?? queue[0] ?? stays);
  goTo(next.hyponym, next.hypernym);
  fill(byId("outcome"), `Saved: ${told(row)}.`);
}

async function takeBack(row, rows = [{ ...row, decision: "undo" }], hypernym = row.hypernym) {
  if (rows.length) await record(rows);
  goTo(row.hyponym, hypernym);
  fill(byId("outcome"), `Undone: ${told(row)}.`);
}

const moveUnder = (hypernym) => hypernym && decide("accept", hypernym, edge?.hypernym);

function choose(relation, edges) {
  const likely = edges.map((one) => [one.hypernym, one.status === "proposed" && one.score.toFixed(2)]);
  return pick(`${node.label} ${relation}…`, taxonomy, node, likely).finally(() => (isPicking = false));
}

const ACTIONS = {
  accept: () => decide("accept", edge.hypernym),
  reject: () => decide("reject", edge.hypernym),
  parent: async () => moveUnder(await choose(TOLD.accept, nextBest())),
  same: () => decide("same", edge.hypernym),
  async synonym() {
    const other = await choose(TOLD.same, [...node.edges, ...nextBest()]);
    if (other) await decide("same", other);
  },
  async undo() {
    const last = undoing.at(-1);
    await (last ? takeBack(last.row, last.rows, last.was) : takeBack(decisionsOf(node)[0]));
    undoing.pop();
    select(node, edge);
  },
};

function act(name) {
  const picks = name === "parent" || name === "synonym";
  isPicking ||= picks;
  inTurn(() => {
    if (!byId(name).disabled) return ACTIONS[name]();
    if (picks) isPicking = false;
  });
}

function step(by) {
  const next = queue[Math.max(0, Math.min(queue.indexOf(edge) + by, queue.length - 1))];
  if (next) goTo(next.hyponym, next.hypernym);
}

async function proposeAgain() {
  await build();
  goTo(node?.label, edge?.hypernym);
}

/** Show what has been decided in another tab, or from the command line. */
async function catchUp() {
  const latest = await askJson("decisions");
  if (!changes(decisions, latest).length) return;
  await update(latest);
  goTo(node?.label, edge?.hypernym);
}

document.addEventListener("keydown", (event) => {
  if (!taxonomy || isTyping(event) || hasModifier(event) || isPicking) return;
  const key = event.key.toLowerCase();
  const action = KEYS[event.shiftKey ? key.toUpperCase() : key];
  if (key === "j" || key === "k") inTurn(() => step(key === "j" ? 1 : -1));
  else if (key === "f") byId("filter").select();
  else if (event.repeat) return; // a key that is held down decides once
  else if (action) act(action);
  else if (/^[1-9]$/.test(key)) inTurn(() => node && moveUnder(nextBest()[key - 1]?.hypernym));
  else return;
  event.preventDefault();
});
for (const name of Object.keys(ACTIONS)) byId(name).addEventListener("click", () => act(name));
for (const button of document.querySelectorAll("[data-format]")) {
  const name = `taxonomy.${button.dataset.format}`;
  button.addEventListener("click", () => turns.then(() => download(byId("saving"), name, name)));
}
byId("rebuild").addEventListener("click", () => inTurn(proposeAgain));
addEventListener("focus", () => taxonomy && inTurn(catchUp));

async function start() {
  try {
    await build();
    goTo(given("term"));
  } catch (error) {
    showError(byId("state"), error, start);
  }
}
start();
