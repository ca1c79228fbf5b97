// The Taxonomy screen. The server applies every decision and sends back what changed, and this draws it.
import { scrollToCard } from "../pages/concept.js";
import { byId, element, fill } from "../pages/dom.js";
import { closest, useRules } from "../pages/search.js";
import { Taxonomy, alphabetical } from "../pages/taxonomy.js";
import { Tree } from "../pages/tree.js";
import { askJson, changed, download, given, hasModifier, isTyping, showError, showWaiting } from "./asking.js";
import { drawDetails, drawItem, drawNotFound, drawQueue, edgeOf } from "./cards.js";
import { allowDragging } from "./dragging.js";
import { load } from "./page.js";
import { openPicker, otherConcepts, pick } from "./picker.js";

const OUTDATED = 409;
const STAY_ON_CONCEPT = ["reject", "rename", "define", "branch", "take back"]; // other actions go to the next item
const buttons = [...document.querySelectorAll(".deciding .actions button")];
const otherTabs = new BroadcastChannel("taxonomy");
const tree = new Tree((node, edge) => choose(itemOf(node.label, edge?.hypernym), false));
const undoKey = `undo ${localStorage.getItem("token")}`;
const undoing = JSON.parse(sessionStorage.getItem(undoKey) ?? "[]"); // this tab's actions, each with its item

let state = { version: "" }; // the server's latest answer
let taxonomy;
let item = null; // what the card shows
let details = {}; // of its concept
let place = 0; // how far the reviewer has come in the queue
let followsQueue = true; // whether a decision leads on to the next item, as it does unless the tree was used
let turns = Promise.resolve();
let unanswered = 0; // changes that the server has not answered yet
let pressed = null; // what was on the screen when the mouse button went down

const loadDocuments = () => load(byId("documents").lastElementChild);
const seen = () => ({ version: state.version, item });
const isSameItem = (one, other) => one.kind === other?.kind && one.term === other.term && one.other === other.other;
const isShown = (one) => isSameItem(one, item);
const withVersion = (path, version = state.version) => `${path}?version=${version}`;

/** Keys may come faster than the server answers, so each piece of work waits for those before it. */
function inTurn(work) {
  turns = turns.then(work).catch(async (error) => {
    if (error.status === OUTDATED) await catchUp().catch(() => {});
    showError(byId("outcome"), error);
  });
  return turns;
}

/** Take in an answer of the server: every concept, or only those that have changed. */
function apply(changes) {
  const gone = new Set([...changes.removed, ...changes.concepts.map((concept) => concept.label)]);
  const kept = changes.isWhole ? [] : taxonomy.concepts.filter((concept) => !gone.has(concept.label));
  if (changes.isWhole) {
    useRules(changes.rules);
    fill(byId("notes"), changes.notes.map((note) => element("p", {}, note)));
  }
  const waiting = state.queue?.[place]; // the queue's order may change, so keep the place by its item
  const moved = changes.queue.findIndex((one) => isSameItem(one, waiting));
  if (moved >= 0) place = moved;
  if (changes.isSaved && state.isSaved === false) remember(() => undoing.splice(0)); // what was dropped is not saved
  state = changes;
  tree.show((taxonomy = new Taxonomy(alphabetical(kept.concat(changes.concepts)))));
  byId("review").dataset.version = state.version;
  byId("save").disabled = state.isSaved;
  byId("saved").hidden = !state.isSaved;
  byId("command").hidden = state.isSaved || !state.isFresh;
}

/** The item for one of a concept's edges. Without such a concept, the next item of the queue. */
function itemOf(term, parent) {
  const edges = taxonomy.nodes.get(term)?.edges;
  if (!edges) return nextItem();
  const other = (edges.find((edge) => edge.hypernym === parent) ?? edges[0])?.hypernym;
  const queued = state.queue.find((one) => one.term === term && one.other === other && !one.members && !one.score);
  return queued ?? { kind: "edge", term, other };
}

function nextItem() {
  if (place >= state.queue.length) place = 0;
  return state.queue[place] ?? (taxonomy.roots[0] && itemOf(taxonomy.roots[0].label));
}

/** The same item as the taxonomy now has it. */
function refreshed(old) {
  return state.queue.find((one) => isSameItem(one, old)) ?? itemOf(old.term, old.other);
}

/** Show an item that the reviewer has chosen. */
function choose(chosen, isFromQueue) {
  followsQueue = isFromQueue;
  show(chosen, isFromQueue);
  scrollToCard();
}

function show(shown, reveals = true) {
  [item, details] = [shown, {}];
  const node = taxonomy.nodes.get(item?.term);
  if (node && reveals) tree.reveal(node);
  if (item) history.replaceState(null, "", changed({ term: item.term }));
  const onChoose = (term, parent) => show(itemOf(term, parent));
  fill(byId("concept"), item ? drawItem(item, node, onChoose) : element("p", { class: "empty" }, "There is no term to arrange."));
  fill(byId("more")).ariaBusy = item ? "true" : null;
  drawQueue(state, taxonomy, place, isShown, (at) => choose(state.queue[(place = at)], true));
  for (const button of buttons) button.disabled = !isPossible(button.id);
  byId("accept").firstChild.data = `${item?.members ? "Accept all" : item && !item.other ? "Keep at top" : "Accept"} `;
  loadDocuments();
  if (item) loadDetails(seen()).catch(() => (byId("more").ariaBusy = null)); // the next decision reports a server that is down
}

async function loadDetails(at) {
  const found = await askJson(`concept?${new URLSearchParams({ term: at.item.term })}`);
  if (item !== at.item) return;
  details = { group: {}, synonym: { usage: found.usage } }[item.kind] ?? found;
  const onMove = (text, event) => event.detail < 2 && decide({ name: "move", text }, at);
  const onTakeBack = ({ term, other }, event) => event.detail < 2 && decide({ name: "take back", term, other }, at);
  fill(byId("more"), drawDetails(item, details, onMove, onTakeBack)).ariaBusy = null;
}

function isPossible(name) {
  if (name === "add" || name === "undo") return name === "add" || undoing.length > 0;
  if (!item) return false;
  if (item.members) return name === "accept";
  if (item.kind === "synonym") return name === "accept" || name === "reject";
  const node = taxonomy.nodes.get(item.term);
  const edge = edgeOf(node, item);
  if (name === "branch") return node.children.length > 0;
  if (node.concept.isFixed) return false;
  if (name === "accept") return edge ? edge.status === "proposed" : !node.concept.isConfirmed;
  return Boolean(edge) || (name !== "reject" && name !== "same");
}

async function post(path, version, body) {
  apply(await askJson(withVersion(path, version), { method: "POST", body: JSON.stringify(body) }));
  otherTabs.postMessage("changed");
}

/** Send a decision on what was on the screen. It is ignored while another is saved, since it was meant for the next item. */
function decide(action, { version, item: subject }) {
  if (unanswered) return;
  unanswered++;
  showWaiting(byId("outcome"), "Saving");
  inTurn(async () => {
    await post("decisions", version, { term: subject?.term, other: subject?.other, ...action });
    if (state.number) remember(() => undoing.push({ number: state.number, item: subject, place, message: state.message }));
    const stays = !followsQueue || STAY_ON_CONCEPT.includes(action.name) || (action.name === "add" && action.text);
    const term = action.name === "take back" ? subject.term : state.term;
    show(stays ? itemOf(term, action.text ?? subject?.other) : nextItem());
    fill(byId("outcome"), state.message);
  }).finally(() => unanswered--);
}

function remember(change) {
  change();
  sessionStorage.setItem(undoKey, JSON.stringify(undoing.slice(-100)));
}

/** Undo names an action of this tab, so it cannot touch what was decided elsewhere. */
function undo() {
  if (!undoing.length && !unanswered) return;
  unanswered++;
  showWaiting(byId("outcome"), "Undoing");
  inTurn(async () => {
    const last = undoing.at(-1);
    if (!last) return fill(byId("outcome"));
    await post("decisions", state.version, { name: "undo", number: last.number });
    remember(() => undoing.pop());
    place = last.place;
    show(last.item ? refreshed(last.item) : nextItem());
    fill(byId("outcome"), state.message === "Undone." ? last.message.replace("Saved", "Undone") : state.message);
  }).finally(() => unanswered--);
}

function question(name, node) {
  const likely = () => (details.others ?? []).map((edge) => [edge.hypernym, edge.score.toFixed(2)]);
  if (name === "add") return { question: "Add a concept" };
  return {
    move: { question: `${node.label} is a kind of…`, options: otherConcepts(taxonomy, node, likely) },
    synonym: { question: `${node.label} is the same as…`, options: otherConcepts(taxonomy, node, likely) },
    rename: { question: `Rename ${node.label}`, initial: node.label },
    define: { question: `Define ${node.label}`, initial: node.concept.definition, mayBeEmpty: true },
  }[name];
}

async function askAndDecide(name) {
  const meant = unanswered ? undefined : item; // while a decision is being saved, the next item is not known
  const isStillOpen = openPicker();
  await turns;
  if (!isStillOpen()) return;
  if (!isPossible(name)) return openPicker("That cannot be done to this item. Press Esc.");
  const at = seen();
  const onAnswer = (text) => decide({ name: name === "synonym" ? "same" : name, text }, at);
  pick(question(name, taxonomy.nodes.get(item?.term)), onAnswer, at.item === meant);
}

/** Do what a button says. "Accept" and "Reject" record different decisions for different kinds of item. */
function act(name, at = seen()) {
  if (name === "undo") return undo();
  if ("asks" in byId(name).dataset) return askAndDecide(name);
  if (!isPossible(name)) return;
  const { kind, members, other } = at.item;
  const accept = members ? "group" : kind === "synonym" ? "same" : other ? "accept" : "add";
  decide({ name: { accept, reject: kind === "synonym" ? "different" : "reject" }[name] ?? name }, at);
}

/** Go to the next or the previous item. From a concept outside the queue's order, go back to where the queue was. */
function step(by) {
  const isAtPlace = place in state.queue && isShown(state.queue[place]);
  place = Math.max(0, Math.min(place + (isAtPlace || by < 0 ? by : 0), state.queue.length - 1));
  if (state.queue.length) choose(state.queue[place], true);
}

/** Show what has been decided in another tab, or from the command line. */
async function catchUp() {
  const changes = await askJson(withVersion("taxonomy"));
  if (changes.version === state.version) return;
  apply(changes);
  if (item) show(refreshed(item));
}

/** Rank the parents again, or save. Both may change any concept. */
function renew(path, waiting, done) {
  unanswered++;
  inTurn(async () => {
    showWaiting(byId("saving"), waiting);
    await post(path, state.version).finally(() => fill(byId("saving")));
    show(item ? refreshed(item) : nextItem());
    fill(byId("outcome"), done);
  }).finally(() => unanswered--);
}

document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault(); // or it would press a button, or answer, again
  if (!taxonomy || isTyping(event) || hasModifier(event) || byId("picker").open) return;
  const key = event.key.toUpperCase();
  const button = buttons.find((one) => one.getAttribute("aria-keyshortcuts") === (event.shiftKey ? `Shift+${key}` : key));
  if (key === "J" || key === "K") inTurn(() => step(key === "J" ? 1 : -1));
  else if (key === "F") byId("filter").select();
  else if (event.repeat) return; // a key that is held down decides once
  else if (button) act(button.id);
  else if (/^[1-9]$/.test(key)) byId(`parent-${key}`)?.click();
  else return;
  event.preventDefault();
});
for (const button of buttons) {
  button.addEventListener("pointerdown", () => (pressed = seen()));
  button.addEventListener("click", ({ detail: clicks }) => clicks < 2 && act(button.id, clicks ? pressed : seen()));
}
for (const button of document.querySelectorAll("[data-format]")) {
  button.addEventListener("click", async () => {
    await turns;
    const name = `taxonomy.${button.dataset.format}`;
    await download(byId("saving"), name, `${withVersion(name)}&accepted=${byId("accepted").checked ? "yes" : ""}`);
    inTurn(catchUp);
  });
}
allowDragging(tree, ({ node, above }) => {
  const at = { version: state.version, item: { kind: "edge", term: node.label, other: above?.label } };
  return (text) => {
    followsQueue = false;
    decide({ name: "move", text }, at);
  };
});
byId("rebuild").addEventListener("click", () => renew("taxonomy", "Arranging the terms", "The parents were ranked again."));
byId("save").addEventListener("click", () => renew("save", "Saving", "The taxonomy is saved in the store."));
byId("documents").addEventListener("toggle", loadDocuments);
otherTabs.onmessage = window.onfocus = () => taxonomy && inTurn(catchUp);

async function start() {
  try {
    showWaiting(byId("state"), "Arranging the terms");
    const term = given("term");
    const changes = await askJson("taxonomy");
    const { label } = term ? await askJson(`concept?${new URLSearchParams({ term })}`) : {};
    fill(byId("state"));
    byId("review").hidden = false;
    apply(changes);
    const first = label ? itemOf(label) : term ? null : nextItem();
    followsQueue = state.queue.includes(first);
    place = Math.max(0, state.queue.indexOf(first));
    show(first);
    if (term && !label) fill(byId("concept"), drawNotFound(term, closest(taxonomy.concepts, term)?.label, () => choose(nextItem(), true)));
  } catch (error) {
    showError(byId("state"), error, start);
  }
}
start();
